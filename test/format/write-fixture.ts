// Writes the fixture of the present format: npx jest --testMatch "**/test/format/write-fixture.ts"
// A fixture that has been released is never written again. A new format gets a folder of its own.
import { SCHEMA_VERSION } from '@deedgate/contracts';
import Sqlite from 'better-sqlite3';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { audit, download, parseLines } from '../audit/support';
import { withSenders } from '../distributed/senders';
import { eventsOf } from '../doors/support';
import { SECRET } from '../support/desk-config';
import { startTestGate } from '../support/gate';
import { closingAfterEach, serve } from '../support/providers/harness';
import { EVENT_TYPES, fixtureFile } from './fixture';
import { logged, playStory } from './story';

const keep = closingAfterEach();

function dumpOf(file) {
  const db = new Sqlite(file, { readonly: true });
  const lines = [`PRAGMA user_version = ${db.pragma('user_version', { simple: true })}`];
  for (const { type, name, sql } of db.prepare('SELECT * FROM sqlite_schema WHERE sql IS NOT NULL').all()) {
    lines.push(sql);
    if (type !== 'table') continue;
    const columns = db.pragma(`table_info(${name})`).map((column) => `quote(${column.name})`);
    const rows = db.prepare(`SELECT ${columns} FROM ${name}`).raw().all();
    lines.push(...rows.map((row) => `INSERT INTO ${name} VALUES (${row})`));
  }
  db.close();
  return lines.map((line) => `${line};\n`).join('');
}

async function startWithNotices() {
  const hook = await keep(serve((_, response) => response.writeHead(hook.requests.length > 1 ? 204 : 500).end()));
  return startTestGate((config) => {
    withSenders(config);
    config.url = 'http://127.0.0.1:7400';
    config.notices = { webhook: { url: hook.url, secret: SECRET } };
    Object.assign(config.tools.refund.review, { remind: '90m', escalate: { after: '1h', role: 'finance' } });
    config.policy.limits.push({
      id: 'refunds',
      tools: ['refund'],
      per: 'user',
      window: '30d',
      sum: 'args.amount',
      max: 100,
    });
  });
}

test('writes a log with every type of event, and what it should look like', async () => {
  const gate = await keep(startWithNotices());
  const noticed = await gate.submit('post_note', { text: 'With a notice' });
  await logged(gate, 'notice.sent');
  await gate.restart((config) => delete config.notices);
  await gate.reject(noticed);
  await playStory(gate);

  const trail = parseLines(await download(gate, 'trail.jsonl'));
  const actions = await Promise.all(trail.map(gate.look));
  const checkpoint = parseLines(await download(gate, 'export')).at(-1);
  const answers = {};
  const paths = ['audit/statistics', 'audit/runs', 'audit/runs/run-a', 'audit/compensation', 'control'];
  for (const path of paths) answers[path] = await gate.get('auditor', `/v1/${path}`);
  const [{ public_key }] = (await audit(gate, 'keys')).items;
  const events = await eventsOf(gate);
  expect(new Set(events.map(({ type }) => type))).toEqual(new Set(EVENT_TYPES));
  expect(events).toHaveLength(checkpoint.size);

  // Sentences for people may be reworded.
  const json = (value) =>
    JSON.stringify(value, (key, part) => (key === 'message' || key === 'detail' ? undefined : part));
  const write = (name, text) => writeFileSync(fixtureFile(SCHEMA_VERSION, name), text);
  mkdirSync(fixtureFile(SCHEMA_VERSION, ''), { recursive: true });
  write('events.sql', dumpOf(join(gate.dataDir, 'events.db')));
  write('actions.jsonl', actions.map((action) => `${json(action)}\n`).join(''));
  write('expected.json', json({ checkpoint, public_key, answers }));
}, 300_000);
