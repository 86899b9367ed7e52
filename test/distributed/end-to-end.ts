import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { startDeskCluster, useBroker } from '../support/cluster/desk';
import { startGatesWith } from '../support/gate';

const SUITE = join(__dirname, '../e2e');

/** Runs the files of test/e2e as they are. Each gets a new cluster, since each expects an empty log. */
export function endToEnd(store) {
  jest.setTimeout(300_000);
  const broker = useBroker();
  startGatesWith((change, options) =>
    startDeskCluster(change, { ...options, brokers: broker.brokers, store: store() }),
  );
  for (const file of readdirSync(SUITE).filter((name) => name.endsWith('.spec.ts'))) {
    describe(file, () => void jest.requireActual(join(SUITE, file)));
  }
}
