import { pino } from 'pino';
import { startGate } from '../../services/cli/src/server/start-gate';

/** A second review service on a test gate's log, with its configuration and clock. */
export function startReplica({ runtime: { config, dataDir, now } }) {
  const log = pino({ level: 'silent' });
  return startGate({ config, services: ['review'], dataDir, port: 0, host: '127.0.0.1', env: {}, log, now });
}
