import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openEventStore } from '@deedgate/event-store';
import { eventually } from '../support/wait';

export const event = (body = `{"n":"${randomUUID()}"}`) => ({ id: randomUUID(), type: 'Happened', body });
export const events = (count, body?) => Array.from({ length: count }, () => event(body));
export const streamName = (prefix = 'action') => `${prefix}-${randomUUID()}`;
export const ids = (list) => list.map(({ id }) => id);

/** Gives things that are cleaned up after each test, last first. */
export function useFixtures() {
  const cleanUps = [];
  const defer = (cleanUp) => cleanUps.unshift(cleanUp);
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  });

  return {
    defer,
    folder() {
      const folder = mkdtempSync(join(tmpdir(), 'deedgate-store-'));
      defer(() => rmSync(folder, { recursive: true, force: true }));
      return folder;
    },
    async open(options) {
      const store = await openEventStore(options);
      defer(() => store.close());
      return store;
    },
    follow(store, after?, onBatch?) {
      const stop = new AbortController();
      const seen = [];
      const done = store.follow(after, (batch) => (seen.push(...batch), onBatch?.(batch)), stop.signal);
      defer(() => (stop.abort(), done));
      const reach = (count) => eventually(() => (expect(seen.length).toBeGreaterThanOrEqual(count), seen));
      return { seen, done, reach, stop: () => stop.abort() };
    },
  };
}
