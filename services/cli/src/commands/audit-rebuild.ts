import { auditRoutes as routes, type Rebuild } from '@deedgate/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../client';
import { print } from '../terminal';

const POLL_MS = 100;
const BAR_WIDTH = 30;

function bar({ events, total }: Rebuild): string {
  const filled = total === 0 ? BAR_WIDTH : Math.floor((BAR_WIDTH * events) / total);
  return `[${'#'.repeat(filled).padEnd(BAR_WIDTH, '.')}] ${events} of ${total} events`;
}

export async function rebuild(): Promise<void> {
  const gate = connect();
  const draw = (text: string) => process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`);
  const started = performance.now();
  let progress = await gate.call(routes.startRebuild);
  while (progress.state === 'running') {
    draw(bar(progress));
    await sleep(POLL_MS);
    progress = await gate.call(routes.getRebuild);
  }
  draw('');
  if (progress.state === 'failed')
    throw new Error(`The rebuild stopped after ${progress.events} events: ${progress.error}`);
  if (progress.state === 'idle')
    throw new Error('Lost sight of the rebuild: the gate restarted, or another replica answered');
  print(`Rebuilt from ${progress.events} events in ${((performance.now() - started) / 1000).toFixed(1)} s.`);
}
