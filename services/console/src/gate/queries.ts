import { type Action, isOpen, awaitsPerson, type Me, routes } from '@deedgate/contracts';
import type { QueryOf } from '@deedgate/sdk';
import { queryOptions, useQuery } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { gate, refusedWith } from './client';

export const POLL_MS = 2000;
const BUSY_POLL_MS = 500;

/** Null when nobody is signed in. */
export const meQuery = queryOptions({
  queryKey: ['me'],
  queryFn: () =>
    gate.call(routes.getMe).catch((error: unknown) => {
      if (refusedWith(error, 401)) return null;
      throw error;
    }),
});

export const MeContext = createContext<Me>({ id: '', kind: 'person', roles: [] });
export const useMe = () => use(MeContext);

export const queueQuery = (query: QueryOf<typeof routes.listReviews>) =>
  queryOptions({
    queryKey: ['queue', query],
    queryFn: ({ signal }) => gate.call(routes.listReviews, { query, signal }),
    refetchInterval: POLL_MS,
  });

/** Whether the gate is working on it, so that its status is about to change. */
const isUnderWay = (action: Action) => isOpen(action.status) && !awaitsPerson(action.status) && !action.blocked_by;

export const actionQuery = (id: string) =>
  queryOptions({
    queryKey: ['action', id],
    queryFn: ({ signal }) => gate.get(id, { signal }),
    refetchInterval: ({ state }) => (state.data && isUnderWay(state.data) ? BUSY_POLL_MS : POLL_MS),
  });

export const useActionContext = (id: string) =>
  useQuery({
    queryKey: ['context', id],
    queryFn: ({ signal }) => gate.call(routes.getContext, { id, signal }),
    refetchInterval: POLL_MS,
  });

export const useControl = () =>
  useQuery({
    queryKey: ['control'],
    queryFn: ({ signal }) => gate.call(routes.getControl, { signal }),
    refetchInterval: POLL_MS,
  });

export const useTools = () =>
  useQuery({
    queryKey: ['tools'],
    queryFn: ({ signal }) => gate.call(routes.listTools, { signal }),
    staleTime: 60_000,
  }).data?.items ?? [];
