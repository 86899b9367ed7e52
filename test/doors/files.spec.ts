import { ConfigError, loadConfig } from '@deedgate/config';
import { SERVICES } from '@deedgate/contracts';
import { parsePublicKeys, ProofError, verifyExport } from '@deedgate/log-proof';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { readScenarios } from '../../services/cli/src/scenarios/read';
import { useFiles } from '../audit/support';
import { fixtureFile } from '../format/fixture';
import { deskConfig } from '../support/desk-config';
import { ROOT } from '../support/process';
import { damaged, nearly, seeded } from './inputs';

const save = useFiles();
const example = (name) => join(ROOT, 'examples', name);
const load = (file, services = []) => loadConfig(file, { env: {}, services });
const desk = load(example('support-desk/deedgate.yaml'));
const withoutPlaces = (value) =>
  JSON.stringify(value, (key, part) => (key === 'line' || key === 'file' ? undefined : part));

function expectReadOrPlaced(read, content) {
  try {
    read(save(content, 'yaml'));
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    expect(error.message).toMatch(/^.+\.yaml:\d+:\d+: \S/);
  }
}

describe.each([
  ['support-desk/deedgate.yaml', (file) => load(file).rulebook],
  ['scenarios/tool-contracts.yaml', (file) => readScenarios(file, desk)],
  ['scenarios/injection.yaml', (file) => readScenarios(file, desk)],
])('%s', (name, read) => {
  const clean = readFileSync(example(name), 'utf8');

  test('when damaged or mistyped is read, or has its fault placed by line', () => {
    const files = fc.oneof(
      damaged(clean),
      nearly(parse(clean, { merge: true })).map((value) => JSON.stringify(value, null, 1)),
    );
    fc.assert(
      fc.property(files, (content) => expectReadOrPlaced(read, content)),
      seeded(60),
    );
  });

  test('means the same with a BOM, either line end, and blank lines', () => {
    const expected = withoutPlaces(read(example(name)));
    const ways = [fc.constantFrom('', '\uFEFF'), fc.constantFrom('\n', '\r\n'), fc.constantFrom('', '\n', ' \n\n')];
    const property = fc.property(...ways, (mark, end, blank) => {
      const saved = mark + (blank + clean.replaceAll('\n\n', `\n\n${blank}`) + blank).replaceAll('\n', end);
      expect(withoutPlaces(read(save(saved, 'yaml')))).toBe(expected);
    });
    fc.assert(property, seeded(8));
  });
});

test('a mistyped configuration with secrets is read, or has its fault placed by line', () => {
  const property = fc.property(nearly(deskConfig('http://127.0.0.1:1/')), (config) =>
    expectReadOrPlaced((file) => load(file, SERVICES), JSON.stringify(config, null, 1)),
  );
  fc.assert(property, seeded(100));
});

describe('an export', () => {
  const { checkpoint, public_key } = JSON.parse(readFileSync(fixtureFile(1, 'expected.json'), 'utf8'));
  const db = new Sqlite(':memory:').exec(readFileSync(fixtureFile(1, 'events.sql'), 'utf8'));
  const events = db.prepare("SELECT body FROM events WHERE stream NOT LIKE 'key-%' ORDER BY position").pluck().all();
  db.close();
  const lines = [...events, JSON.stringify(checkpoint)];
  const verify = (bytes) => verifyExport(() => [Buffer.from(bytes)], parsePublicKeys(public_key));

  test('that is damaged is refused with the reason, unless its events are whole', async () => {
    await verify(lines.join('\n'));
    const withLine = (at) =>
      nearly(JSON.parse(lines.at(at))).map((value) => lines.with(at, JSON.stringify(value)).join('\n'));
    const property = fc.asyncProperty(fc.oneof(damaged(lines.join('\n')), withLine(1), withLine(-1)), (bytes) =>
      verify(bytes).then(
        () => expect(String(bytes).trim().split(/\s*\n/).slice(0, -1)).toEqual(events),
        (error) => expect(error).toBeInstanceOf(ProofError),
      ),
    );
    await fc.assert(property, seeded(60));
  });
});
