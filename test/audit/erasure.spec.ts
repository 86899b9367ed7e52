import { parsePublicKeys, verifyExport } from '@deedgate/log-proof';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { useGate } from '../support/gate';
import { eventually } from '../support/wait';
import { audit, busyDay, cli, download, idsOf } from './support';

const gate = useGate();
const erase = (user_id) => gate.post('operator', '/v1/audit/erasures', { user_id });

/** Read by another process, since closing a file here would drop this one's SQLite locks on it. */
function dataFolder() {
  const entries = readdirSync(gate.dataDir, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return spawnSync('cat', files, { maxBuffer: 1 << 28 }).stdout;
}

async function keysOf(user, runId) {
  const { names, store } = gate.runtime;
  const events = await Promise.all(
    [names.subject(user), names.run('agent', runId)].map((subject) => store.readLast(`key-${subject}`)),
  );
  return events.flatMap((event) => (event ? [JSON.parse(event.body).key] : []));
}

describe('erasing a user', () => {
  const [USER, MARK] = ['zelda-zimmer', 'zq7marker'];
  let day, keys, before, erased;
  const everythingServed = async () => {
    const paths = ['events', 'trail.jsonl', 'trail.csv', 'compensation', 'runs', 'review-health', 'drift'];
    const ofActions = Object.values(day).flatMap(({ id }) => (id ? [`actions/${id}`, `actions/${id}/explain`] : []));
    const replies = await Promise.all([...paths, ...ofActions].map((path) => download(gate, path)));
    const trace = { ...(await audit(gate, `runs/${day.run_id}`)), run_id: 'as asked for' };
    const others = [gate.get('agent', `/v1/actions/${day.closed.id}`), gate.get('lead', '/v1/reviews/history'), trace];
    return replies.join('\n') + JSON.stringify(await Promise.all(others));
  };

  beforeAll(async () => {
    day = await busyDay(gate, USER, MARK);
    await busyDay(gate, 'bob', 'b');
    await gate.submit('post_note', { text: 'cites her' }, { user_id: 'bob', evidence_refs: [day.read.id] });
    keys = await keysOf(USER, day.run_id);
    before = {
      served: await everythingServed(),
      folder: dataFolder(),
      checkpoint: await audit(gate, 'checkpoint'),
      statistics: await audit(gate, 'statistics'),
      health: await audit(gate, 'review-health'),
      bob: [await audit(gate, 'actions?user=bob'), await audit(gate, 'runs/run-b')],
    };
    erased = await cli(gate, 'operator', 'erase', USER, '--json');
  });

  test('cancels their open actions, and is itself recorded', async () => {
    expect(JSON.parse(erased.stdout)).toEqual({ actions: 10, runs: 1, cancelled: [day.waiting.id], unresolved: [] });
    expect(await gate.look(day.waiting)).toMatchObject({ status: 'cancelled', erased: true, payload: {} });
    expect(await download(gate, 'export')).toMatch(/"type":"user.erased".*"actor":"person:operator"/);
  });

  test('leaves neither their content nor their keys under the data folder', () => {
    expect(keys.map((key) => before.folder.includes(key))).toEqual([true, true]);
    const folder = dataFolder();
    const traces = [USER, MARK, ...keys, ...keys.map((key) => Buffer.from(key, 'base64'))];
    expect(traces.filter((trace) => folder.includes(trace))).toEqual([]);
  });

  test('leaves none of it in any answer, or in the log lines', async () => {
    for (const piece of ['reason', 'comment', 'state', 'input', 'answer', 'label'])
      expect(before.served).toContain(`${piece}-${MARK}`);
    expect((await everythingServed()) + JSON.stringify(gate.logs)).not.toMatch(new RegExp(`${USER}|${MARK}`));
  });

  test('the log still verifies, and extends the checkpoint from before', async () => {
    const exported = Buffer.from(await download(gate, 'export'));
    const trusted = parsePublicKeys((await audit(gate, 'keys')).items[0].public_key);
    const { checkpoint } = await verifyExport(() => [exported], trusted, before.checkpoint);
    expect(checkpoint.size).toBe(before.checkpoint.size + 3);
  });

  test('statistics still add up, and others lose nothing', async () => {
    const { by_status, events } = before.statistics;
    expect(await audit(gate, 'statistics')).toEqual({
      ...before.statistics,
      events: events + 3,
      by_status: { ...by_status, awaiting_review: by_status.awaiting_review - 1, cancelled: 1 },
    });
    expect(await audit(gate, 'review-health')).toEqual(before.health);
    expect([await audit(gate, 'actions?user=bob'), await audit(gate, 'runs/run-b')]).toEqual(before.bob);
  });

  test('their effects can no longer be undone, and the compensation state says so', async () => {
    expect(idsOf(await audit(gate, `compensation?user=${USER}&state=not_undoable`))).toContain(day.tagged.id);
    expect((await gate.post('lead', `/v1/actions/${day.tagged.id}/undo`)).code).toBe('not_undoable');
  });

  test('a keyed action of theirs never runs twice, even after a restart', async () => {
    await gate.restart();
    const again = await gate.submit(
      'add_tag',
      { tag: `tag-${MARK}` },
      { user_id: USER, idempotency_key: `key-${MARK}` },
    );
    expect(again).toMatchObject({ id: day.tagged.id, duplicate: true, status: 'succeeded' });
    expect(gate.receiver.deliveries.filter(({ payload }) => payload.tag === `tag-${MARK}`)).toHaveLength(1);
  });

  test('if they return, what is new can be read and what was erased cannot', async () => {
    expect(await gate.submit('add_tag', { tag: 'back' }, { user_id: USER })).toMatchObject({
      status: 'succeeded',
      user_id: USER,
    });
    expect((await gate.look(day.closed)).erased).toBe(true);
  });
});

test('an effect in flight is reported, and its result is not kept', async () => {
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  gate.receiver.on('add_tag', () => finished);
  const sent = await gate.submit('add_tag', { tag: 'slow' }, { user_id: 'cy', wait: 0 });
  await eventually(() => expect(gate.receiver.effectsOf(sent)).toHaveLength(1));

  expect(await erase('cy')).toMatchObject({ cancelled: [], unresolved: [sent.id] });
  finish({ address: 'late-content' });
  expect(await gate.settled(sent)).toMatchObject({ status: 'succeeded', erased: true });
  expect(await download(gate, 'events')).not.toContain('late-content');
});

test('an erasure that a crash cut short is finished at the next start', async () => {
  const day = await busyDay(gate, 'di', 'd');
  const { control, names } = gate.runtime;
  await control.update('person:operator', () => [{ type: 'user.erased', data: { subject: names.subject('di') } }]);
  await gate.restart();
  await eventually(async () =>
    expect(await gate.look(day.waiting)).toMatchObject({ status: 'cancelled', erased: true }),
  );
  await eventually(async () => expect(await keysOf('di', day.run_id)).toEqual([]));
});

test('only an operator erases, and a user without actions is said to have none', async () => {
  expect((await gate.post('auditor', '/v1/audit/erasures', { user_id: 'bob' })).http).toBe(403);
  expect((await erase('')).http).toBe(400);
  expect((await cli(gate, 'operator', 'erase', 'Bob')).stdout).toContain('no action for Bob');
  expect((await audit(gate, 'actions?user=bob')).items[0].user_id).toBe('bob');
});
