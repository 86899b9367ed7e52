import { parseConfig } from '@deedgate/config';
import { SERVICES } from '@deedgate/contracts';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { startGate } from '../../services/cli/src/server/start-gate';
import { callersOf } from './callers';
import { deskConfig } from './desk-config';
import { startReceiver } from './receiver';

/**
 * The real gate, embedded in the test's process, in front of the stand-in desk. `change` edits the desk's
 * configuration. Recovery sweeps are off unless `env` says otherwise, so that a lost message cannot hide.
 */
export async function startTestGate(change = () => {}, { port = 0, env = {} } = {}) {
  const receiver = await startReceiver();
  const dataDir = mkdtempSync(join(tmpdir(), 'deedgate-'));
  const config = deskConfig(receiver.url);
  const logs = [];
  const log = pino({ level: 'debug' }, { write: (line) => logs.push(JSON.parse(line)) });
  let skew = 0;
  let gate;

  async function start(edit) {
    await edit(config);
    gate = await startGate({
      config: parseConfig(JSON.stringify(config, null, 1), { fileName: 'deedgate.yaml', env, services: SERVICES }),
      services: SERVICES,
      dataDir,
      port,
      host: '127.0.0.1',
      env: { DEEDGATE_RECOVERY_SWEEPS: 'off', ...env },
      log,
      now: () => Date.now() + skew,
    });
  }
  await start(change).catch(async (error) => {
    await receiver.close();
    throw error;
  });

  return {
    ...callersOf(() => gate.url),
    receiver,
    dataDir,
    config,
    logs,
    get url() {
      return gate.url;
    },
    get app() {
      return gate.app;
    },
    get runtime() {
      return gate.runtime;
    },
    /** Moves the gate's clock on. */
    travel: (ms) => void (skew += ms),
    /** Stops cleanly, and starts again on the same data. */
    async restart(edit = () => {}) {
      await gate.close();
      await start(edit);
    },
    async close() {
      await receiver.close();
      await gate.close();
      rmSync(dataDir, { recursive: true });
    },
  };
}

let startChosenGate = startTestGate;

/** Gives `useGate` another shape of gate, for the rest of the test file. */
export const startGatesWith = (start) => void (startChosenGate = start);

/** A gate for all the tests of a file or `describe`. */
export function useGate(change, options) {
  let started;
  beforeAll(async () => void (started = await startChosenGate(change, options)));
  afterEach(() => started?.receiver.reset());
  afterAll(() => started?.close());
  return new Proxy({}, { get: (_, name) => started[name] });
}
