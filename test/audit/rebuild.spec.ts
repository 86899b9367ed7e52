import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../support/callers';
import { useGate } from '../support/gate';
import { eventually } from '../support/wait';
import { audit, busyDay, cli, download } from './support';

const gate = useGate();
let day;
beforeAll(async () => {
  day = await busyDay(gate, 'ann', 'a');
  await busyDay(gate, 'bob', 'b');
  await gate.post('operator', '/v1/audit/erasures', { user_id: 'bob' });
  await gate.restart(
    ({ tools }) => void Object.assign(tools.refund, { reversibility: 'compensatable', undo: { manual: 'Ask.' } }),
  );
  await gate.submit('add_tag', { tag: 'last' });
  await eventually(async () => {
    const { policy_version } = await gate.get('operator', '/v1/control');
    const { events } = await audit(gate, `actions/${day.waiting.id}`);
    expect(events.at(-1).data.policy_version).toBe(policy_version);
  });
});

const PATHS = [
  'actions',
  'actions?limit=3',
  'actions?user=bob',
  'actions?reviewer=lead&status=succeeded',
  'actions?resource=ticket:T-a',
  'trail.csv',
  'compensation',
  'runs',
  'runs?failure=product',
  'runs/run-a',
  'runs/run-b',
  'drift',
  'review-health',
  'statistics',
  'keys',
  'consistency?from=5',
  'export',
];

async function answers() {
  const paths = [...PATHS, `actions/${day.undone.id}/explain`, `actions/${day.closed.id}/receipt`];
  const replies = {};
  for (const path of paths) {
    replies[path] = (await download(gate, path)).replace(/"signed_at":.*?\]/, '');
    expect(replies[path]).not.toMatch(/about:blank|"items":\[\]/);
  }
  return replies;
}

test('deleting every read model gives identical answers', async () => {
  const before = await answers();
  const folder = join(gate.dataDir, 'projections');
  await gate.restart(() => {
    expect(readdirSync(folder)).toEqual(expect.arrayContaining(['audit-trail-1.db', 'audit-tree-1.db']));
    rmSync(folder, { recursive: true });
  });
  expect(await answers()).toEqual(before);
});

test('`audit rebuild` mends a damaged projection', async () => {
  const before = await answers();
  const { db } = gate.runtime.projections.all.find(({ projection }) => projection.name === 'audit-trail');
  db.exec('DELETE FROM votes');
  expect(await answers()).not.toEqual(before);

  const { events } = await audit(gate, 'statistics');
  expect(await cli(gate, 'auditor', 'audit', 'rebuild')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`${events} events`),
  });
  expect(await answers()).toEqual(before);
});

test('actions and questions that come during a rebuild are all served', async () => {
  const user_id = unique('user');
  const replies = await Promise.all(
    Array.from({ length: 10 }, () => [
      gate.post('operator', '/v1/audit/rebuild'),
      gate.submit('add_tag', { tag: unique() }, { user_id }),
      audit(gate, 'statistics'),
    ]).flat(),
  );
  expect(replies.map(({ http }) => http)).toEqual(replies.map(() => 200));
  expect((await audit(gate, `actions?user=${user_id}&status=succeeded`)).items).toHaveLength(10);
});
