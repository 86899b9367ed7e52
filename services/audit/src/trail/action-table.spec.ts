import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { hash } from 'node:crypto';
import { newRow, reviewerTag } from './action-row';
import { ACTIONS_SCHEMA, ActionWriter, searchActions } from './action-table';

const ACTIONS = 13_000;
// Hashes end alike but for one digit, so that the short indexes are full of false leads.
const hashOf = (name) => hash('sha256', name).slice(0, 27) + '00000';
const streamOf = (seq) => `action-${hash('sha256', String(seq)).slice(0, 32)}`;

/** Three segments and a bit, written in batches, with some early actions changed in much later ones. */
function fill(db) {
  const writer = new ActionWriter(db);
  const rows = [];
  for (let at = 1; at <= ACTIONS; at++) {
    const event = {
      stream: streamOf(at),
      occurred_at: new Date(at - (at % 7) * 3).toISOString(),
    };
    const request = {
      agent: `agent${at % 2}`,
      tool: `tool${Math.floor(at / 5000)}`,
      kind: 'effect',
      subject: hashOf(`user${at % 97}`),
    };
    const row = writer.create(event.stream, (seq) =>
      newRow(seq, event, { ...request, boundary: 'review-only', ceiling: 'review-only' }),
    );
    row.status = at % 10 === 0 ? 'awaiting_review' : 'succeeded';
    rows.push(row);
    if (at % 15 === 0) {
      const earlier = (rows[at / 3 - 1] = writer.edit(streamOf(at / 3)));
      Object.assign(earlier, {
        status: earlier.status === 'succeeded' ? 'undone' : 'rejected',
        resource: hashOf(`thing${at % 4}`),
      });
      earlier.reviewers += reviewerTag(`lead${at % 4}`);
    }
    if (at % 251 === 0) writer.flush();
  }
  writer.flush();
  return rows.reverse();
}

test('a search across segments finds what a plain scan finds', () => {
  const db = new Sqlite(':memory:').exec(ACTIONS_SCHEMA);
  const rows = fill(db);
  const oneOf = (...values) => fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });
  const near = oneOf(1, 4095, 4096, 4097, 8192, 12_999);
  const searches = fc.record({
    subject: oneOf(hashOf('user5'), hashOf('user96')),
    resource: oneOf(hashOf('thing1'), undefined),
    agent: oneOf('agent0', 'agent1'),
    tool: oneOf('tool0', 'tool2', undefined),
    status: oneOf('succeeded', 'undone', 'rejected', 'awaiting_review'),
    reviewer: oneOf('lead1', 'lead', undefined),
    since: near,
    until: oneOf(4096, 9000, undefined),
    before: near,
  });

  let hits = 0;
  const property = fc.property(searches, fc.constantFrom(1, 50, 5000), (search, limit) => {
    const { since = -Infinity, until = Infinity, before = Infinity, reviewer, ...equal } = search;
    const wanted = Object.entries(equal).filter(([, value]) => value !== undefined);
    const expected = rows
      .filter((row) => wanted.every(([key, value]) => row[key] === value))
      .filter((row) => row.requested_at >= since && row.requested_at <= until && row.seq < before)
      .filter((row) => reviewer === undefined || row.reviewers === reviewerTag(reviewer))
      .slice(0, limit);
    hits += Math.min(expected.length, 1);
    expect(searchActions(db, search, limit).map(({ seq }) => seq)).toEqual(expected.map(({ seq }) => seq));
  });
  fc.assert(property, { numRuns: 200, seed: 1 });
  expect(hits).toBeGreaterThan(20);
  expect(db.prepare('SELECT status, sum(count) FROM tallies GROUP BY 1').raw().all()).toEqual(
    db.prepare('SELECT status, count(*) FROM actions GROUP BY 1').raw().all(),
  );
  db.close();
});
