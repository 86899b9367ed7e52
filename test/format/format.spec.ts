import { SCHEMA_VERSION } from '@deedgate/contracts';
import { digestOf } from '@deedgate/domain';
import { parsePublicKeys, verifyExport } from '@deedgate/log-proof';
import Sqlite from 'better-sqlite3';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { audit, download, idsOf, parseLines } from '../audit/support';
import { withSenders } from '../distributed/senders';
import { errorsOf } from '../doors/support';
import { useGate } from '../support/gate';
import { EVENT_TYPES, fixtureFile, REPEATS } from './fixture';

const read = (version, name) => readFileSync(fixtureFile(version, name), 'utf8');

test('the fixture of the present format has every type of event', () => {
  const dump = read(SCHEMA_VERSION, 'events.sql');
  expect(EVENT_TYPES.filter((type) => !dump.includes(`"type":"${type}"`))).toEqual([]);
});

describe.each(Array.from({ length: SCHEMA_VERSION }, (_, index) => index + 1))('a log of format %d', (version) => {
  const { checkpoint, public_key, answers } = JSON.parse(read(version, 'expected.json'));
  const actions = parseLines(read(version, 'actions.jsonl'));
  const gate = useGate(withSenders);

  beforeAll(() =>
    gate.restart((config) => {
      rmSync(gate.dataDir, { recursive: true });
      mkdirSync(gate.dataDir);
      const db = new Sqlite(join(gate.dataDir, 'events.db')).exec(`BEGIN; ${read(version, 'events.sql')} COMMIT;`);
      const rules = db.prepare("SELECT body FROM events WHERE type = 'rulebook.applied'").pluck().all();
      db.close();
      Object.assign(config, JSON.parse(rules.at(-1)).data.rulebook);
      gate.travel(Date.parse(checkpoint.signed_at) - Date.now());
    }),
  );
  afterEach(() => expect(errorsOf(gate)).toEqual([]));

  test('its actions fold to what they were, with their secrets opened', async () => {
    expect(await Promise.all(actions.map(gate.look))).toMatchObject(actions);
    const erased = parseLines(await download(gate, 'events')).filter((event) => event.erased);
    expect([...new Set(erased.map(({ stream }) => stream.replace('action-', 'act_')))]).toEqual(
      idsOf({ items: actions.filter((action) => action.erased) }),
    );
  });

  test('its projections build, and give the same answers', async () => {
    expect(idsOf(await audit(gate, 'actions?limit=500'))).toEqual(idsOf({ items: actions }));
    for (const [path, answer] of Object.entries(answers))
      expect(await gate.get('auditor', `/v1/${path}`)).toMatchObject(answer);
    const open = actions.filter(({ status }) => status === 'awaiting_review' || status === 'unknown');
    expect(idsOf(await gate.get('lead', '/v1/reviews')).sort()).toEqual(idsOf({ items: open }).sort());
  });

  test('its old export verifies, and a new one extends it', async () => {
    const exported = await download(gate, 'export');
    const keys = parsePublicKeys(public_key + (await audit(gate, 'keys')).items[0].public_key);
    const old = [...exported.split('\n').slice(0, checkpoint.size), JSON.stringify(checkpoint)].join('\n');
    expect((await verifyExport(() => [Buffer.from(old)], keys)).checkpoint).toEqual(checkpoint);
    await verifyExport(() => [Buffer.from(exported)], keys, checkpoint);
  });

  test('its repeats, submissions and limits are still known', async () => {
    for (const call of REPEATS) {
      const { id } = actions.find(({ action_type, user_id }) => action_type === call[0] && user_id === call[2].user_id);
      expect(await gate.submit(...call)).toMatchObject({ id, duplicate: true });
    }
    expect(idsOf({ items: actions })).toContain((await gate.get('agent', '/v1/submissions/sub-1')).action_id);
    const refund = (amount) => gate.submit('refund', { amount }, { dry_run: true });
    expect([(await refund(75)).status, (await refund(76)).denial.code]).toEqual(['previewed', 'limit_exceeded']);
  });

  test('an action that was waiting keeps its digest, and runs once approved', async () => {
    const waiting = actions.find(({ status }) => status === 'awaiting_review');
    const { rulebook } = await gate.runtime.control.current();
    const state = await gate.runtime.actions.load(waiting.id);
    expect(digestOf(state, rulebook.tools[waiting.action_type])).toBe(waiting.digest);
    expect((await gate.approve(waiting)).status).toBe('succeeded');
    expect(gate.receiver.deliveries).toMatchObject([{ key: waiting.id, payload: waiting.payload }]);
  });
});
