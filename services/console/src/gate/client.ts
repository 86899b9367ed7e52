import { CONSOLE_HEADER } from '@deedgate/contracts';
import { GateError, ReviewerClient } from '@deedgate/sdk';
import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';

/** Polling is the retry, and a person should hear of a failure at once. */
export const gate = new ReviewerClient({
  url: new URL('.', location.href).href,
  headers: { [CONSOLE_HEADER]: '1' },
  retries: 0,
});

export const refusedWith = (error: unknown, ...statuses: number[]) =>
  error instanceof GateError && statuses.includes(error.status);

export const cache: QueryClient = new QueryClient({
  // The gate may be on this machine, so the browser's idea of "offline" must not queue a decision for later.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
  queryCache: new QueryCache({
    onError: (error) => {
      if (!refusedWith(error, 401)) return;
      cache.setQueryData(['me'], null);
      cache.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'me' });
    },
  }),
  // Also after a refusal, which often means that the page is behind.
  mutationCache: new MutationCache({ onSettled: () => void cache.invalidateQueries() }),
});
