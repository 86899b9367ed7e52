import { CONSOLE_HEADER, type SignedIn } from '@deedgate/contracts';
import { GateError, ReviewerClient } from '@deedgate/sdk';
import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';

const SECRET = 'deedgate.session-secret';

/** Unlike the cookie, local storage belongs to one origin, so no server on another port gets it. */
export const keepSecret = ({ secret }: SignedIn) => localStorage.setItem(SECRET, secret);

/** Read for each request, since another tab may have signed in again. */
function fetchWithSecret(url: string, init: RequestInit): Promise<Response> {
  const headers = new Headers(init.headers);
  headers.set(CONSOLE_HEADER, localStorage.getItem(SECRET) ?? 'none');
  return fetch(url, { ...init, headers });
}

/** Polling is the retry, and a person should hear of a failure at once. */
export const gate = new ReviewerClient({
  url: new URL('.', location.href).href,
  fetch: fetchWithSecret,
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
