import { LIMITS } from '@deedgate/contracts';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { callersOf, unique } from '../support/callers';
import { deskConfig } from '../support/desk-config';
import { serveProcess } from '../support/process';
import { startReceiver } from '../support/receiver';

let receiver, cwd, server;
const gate = callersOf(() => server.url);

beforeAll(async () => {
  receiver = await startReceiver();
  cwd = mkdtempSync(join(tmpdir(), 'deedgate-'));
  writeFileSync(join(cwd, 'deedgate.yaml'), JSON.stringify(deskConfig(receiver.url), null, 1));
  server = await serveProcess(['serve', '--port', '0'], { cwd, env: { NODE_OPTIONS: '--max-old-space-size=192' } });
}, 180_000);
afterAll(async () => {
  await server?.stop();
  await receiver.close();
  rmSync(cwd, { recursive: true });
});

const ROOM = LIMITS.bodyBytes - 1024;
const SHAPES = {
  'one text': () => 'x'.repeat(ROOM),
  'empty objects': () => Array(Math.floor(ROOM / 3)).fill({}),
  'many keys': () => Object.fromEntries(Array.from({ length: ROOM / 12 }, (_, n) => [`k${n}`, 0])),
  'deep lists': () => Array(Math.floor(ROOM / 121)).fill(JSON.parse('['.repeat(60) + ']'.repeat(60))),
};

describe('a gate with 192 MiB of heap', () => {
  test.each(Object.keys(SHAPES))('takes the largest payload and result made of %s', async (shape) => {
    receiver.on('add_tag', ({ payload }) => payload);
    const { status, result } = await gate.submit('add_tag', { tag: unique(), bulk: SHAPES[shape]() });
    expect([status, 'bulk' in result]).toEqual(['succeeded', true]);
  });

  test('reads only the start of an endless reply', async () => {
    receiver.on('add_tag', (_, response) => {
      const more = () => response.write('x'.repeat(1 << 20));
      response.on('drain', more);
      more();
    });
    const { effect, result } = await gate.submit('add_tag', { tag: unique() });
    expect([effect.result, result.truncated]).toEqual(['succeeded', true]);
  });

  test('shows a reviewer an action that cites the largest result a thousand times', async () => {
    receiver.on('get_ticket', () => ({ owner: 'ann', text: 'x'.repeat(ROOM) }));
    const { id } = await gate.submit('get_ticket', { id: 'T-1' });
    const action = await gate.submit('post_note', { text: 'Hello' }, { evidence_refs: Array(1000).fill(id) });
    const { status, evidence } = await gate.approve(action);
    expect([status, evidence.length]).toEqual(['succeeded', 1000]);
  });
});
