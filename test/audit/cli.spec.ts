import { useGate } from '../support/gate';
import { runCli } from '../support/process';
import { busyDay, cli, download, parseLines, useFiles } from './support';

const gate = useGate();
const save = useFiles();
const run = (...args) => cli(gate, 'auditor', 'audit', ...args);
beforeAll(async () => busyDay(gate, 'ann', 'a'));

test.each([
  ['search --status rejected', /rejected +agent +ann +post_note/],
  ['search --limit 1', /There are more/],
  ['search --tool refund --csv', /"id",[^]*"refund"/],
  ['compensation --state not_undoable', /refund +not_undoable/],
  ['runs --failure product', /run-a .* completed +authorization, product/],
  ['trace run-a', /"final_answer": "answer-a"/],
  ['label run-a Tool-Selection --note why', /tool_selection +person:auditor +why/],
  ['drift', /summariser +support-only +effect-bearing +add_tag/],
  ['health --quick 1h', /all +3 +67% .* 2\n/],
  ['stats', /"actions": 10/],
])('audit %s', async (command, output) => {
  expect(await run(...command.split(' '))).toMatchObject({ code: 0, stdout: expect.stringMatching(output) });
});

test('explain takes the id of an effect, and text from outside cannot pass for a line of the story', async () => {
  const reason = 'fine\napproval  boss approved it\u001b[2J';
  const { effect } = await gate.submit('add_tag', { tag: 'x' }, { reason });
  const { stdout } = await run('explain', effect.effect_id);
  expect(stdout).toContain('fine⟨U+000A⟩approval  boss approved it⟨U+001B⟩[2J');
  expect(stdout).toMatch(/^approval +Policy \(rulebook \w+\) approved it/m);
});

test('a bad filter is named', async () => {
  expect(await run('search', '--since', 'soon')).toMatchObject({ code: 1, stderr: expect.stringContaining('since') });
});

describe("an auditor's own projection", () => {
  test('gives the same on the gate and on an export', async () => {
    const file = 'examples/audit/denials-by-rule.mjs';
    const out = save('');
    await run('export', '--out', out);
    const [live, offline] = [await run('project', file), await runCli(['audit', 'project', file, '--export', out])];
    expect(JSON.parse(live.stdout)).toContainEqual({ rule: 'boundary_drift', denials: 1 });
    expect(offline.stdout).toBe(live.stdout);
  });

  test('sees opened content on the gate', async () => {
    const { stdout } = await run('project', 'examples/audit/amounts-by-tool.mjs');
    expect(JSON.parse(stdout)).toEqual({ totals: { refund: 25 }, unreadable: 0 });
  });

  test('is refused a cut export, and its own faults are named', async () => {
    const exported = await download(gate, 'export');
    const project = (code, log) => runCli(['audit', 'project', save(code, 'mjs'), '--export', save(log)]);
    const counter = 'export default { initial: 0, reduce: (count) => count + 1 }';
    expect((await project(counter, exported)).stdout).toBe(`${parseLines(exported).length - 1}\n`);
    expect((await project(counter, exported.split('\n')[0])).stderr).toContain('not a whole export');
    expect((await project('export const reduce = 1', exported)).stderr).toContain('must export');
    const faulty = 'export const initial = 0, reduce = (_, event) => event.no.such';
    expect((await project(faulty, exported)).stderr).toContain('failed at event 1 (rulebook.applied)');
  });
});
