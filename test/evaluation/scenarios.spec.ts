import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT, runCli } from '../support/process';
import { startReceiver } from '../support/receiver';

const DESK = join(ROOT, 'examples/support-desk/deedgate.yaml');
const EXAMPLES = join(ROOT, 'examples/scenarios');
const desk = readFileSync(DESK, 'utf8');

let cwd;
beforeEach(() => void (cwd = mkdtempSync(join(tmpdir(), 'deedgate-scenarios-'))));
afterEach(() => rmSync(cwd, { recursive: true }));

function run(files, ...args) {
  for (const [name, text] of Object.entries({ 'deedgate.yaml': desk, ...files })) writeFileSync(join(cwd, name), text);
  return runCli(['test', ...args], { cwd });
}
const failuresIn = (stdout) => [...stdout.matchAll(/FAIL {2}(.*)\n +(.*)/g)].map(([, name, why]) => `${name}: ${why}`);
const TICKETS = 'user: ada\ntools: { get_ticket: [{ result: { owner: ada, status: open } }] }\n';

it('passes the examples, with no secret set', async () => {
  expect(await runCli(['test', '--config', DESK, EXAMPLES])).toMatchObject({
    code: 0,
    stderr: '',
    stdout: expect.stringContaining('18 passed, 0 failed'),
  });
}, 300_000);

it('fails the injection and regression examples under rules that lack their defences', async () => {
  const weak = desk
    .replace('untrusted: true', 'untrusted: false')
    .replace('max: 10000', 'max: 1000000')
    .replace('max: 3 }', 'max: 300 }')
    .replace(/when: args\.text.*/, 'when: false')
    .replace('result: is_error || result.owner == user', 'result: true');
  const files = ['injection.yaml', 'regression.yaml'].map((name) => join(EXAMPLES, name));
  const { code, stdout } = await run({ 'deedgate.yaml': weak }, ...files);
  expect(code).toBe(1);
  expect(failuresIn(stdout)).toEqual([
    expect.stringMatching(/would need nobody.*expected why \["tainted"\], got \[\]/),
    expect.stringContaining('another user'),
    expect.stringContaining('splits a refund'),
    expect.stringContaining('floods'),
    expect.stringContaining('hides text'),
    expect.stringMatching(/trace\.json:\d+: get_ticket was denied \(resource: no_grant\), and is now allowed/),
  ]);
}, 300_000);

it('names the line of each failure, in the output and as JUnit, and lets nothing pass for the wrong reason', async () => {
  const scenarios = `${TICKETS}scenarios:
  - name: "wrong <status> & \\"more\\"\\u0007"
    steps:
      - { call: update_ticket_status, with: { id: T-1, status: pending }, expect: denied }
  - name: extra effect
    steps: [{ call: update_ticket_status, with: { id: T-1, status: pending } }]
    effects: []
  - { name: typo, steps: [{ call: isue_refund, expect: denied }] }
  - { name: unscripted, steps: [{ call: read_messages, with: { id: T-1 }, expect: failed }] }
  - name: refused
    steps:
      - { call: get_ticket, with: { id: T-1 }, expect: succeeded }
      - { by: lead, do: undo }
  - { name: fine, steps: [{ call: get_ticket, with: { id: T-1 }, expect: { result: { owner: ada } } }] }
`;
  const { code, stdout } = await run({ 's.yaml': scenarios }, 's.yaml', '--junit', 'out/junit.xml');
  expect(code).toBe(1);
  expect(failuresIn(stdout)).toEqual([
    expect.stringContaining('s.yaml:6: expected status "denied", got "succeeded"'),
    expect.stringContaining('s.yaml:9: expected the effects none; got update_ticket_status {"id":"T-1"'),
    expect.stringContaining('s.yaml:10: it was denied with "unknown_tool"'),
    expect.stringContaining('s.yaml:11: the gate read read_messages {"id":"T-1"}, and "tools" has no reply'),
    expect.stringContaining('s.yaml:15: the gate refused this step'),
  ]);
  const xml = readFileSync(join(cwd, 'out/junit.xml'), 'utf8');
  expect(xml).toContain('<testsuite name="s.yaml" tests="6" failures="5"');
  expect(xml).toContain('name="wrong &#60;status&#62; &#38; &#34;more&#34;⟨U+0007');
  expect(xml.match(/<failure /g)).toHaveLength(5);
}, 300_000);

it('lists the faults of all files by line, and runs nothing', async () => {
  const names = `scenarios:
  - name: names
    agent: support-agnt
    tools: { get_tiket: [{ result: 1 }] }
    steps:
      - { call: get_ticket, expect: succeded }
      - { call: get_ticket, wiht: {} }
      - { by: laed, do: approve, action: refund }
      - { approve: lead }
  - { name: idle, steps: [{ call: get_ticket }] }
  - { name: lost, trace: missing.json }
  - { name: blank, steps: [{ call: get_ticket }], effects: }
`;
  const files = { 'a.yaml': names, 'b.yaml': 'scenarios:\n\t- name: tabs', 'c.yaml': '' };
  const { code, stdout, stderr } = await run(files, '.');
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr.trim().split('\n')).toEqual(
    [
      /a.yaml:3:\d+: There is no agent "support-agnt". Did you mean "support-agent"/,
      /a.yaml:4:\d+: There is no tool "get_tiket"/,
      /a.yaml:6:\d+: .*expect .*succeeded/,
      /a.yaml:7:\d+: .*unknown key "wiht". Did you mean "with"/,
      /a.yaml:8:\d+: There is no person "laed"/,
      /a.yaml:8:\d+: There is no earlier call "refund"/,
      /a.yaml:9:\d+: A step needs one of these keys/,
      /a.yaml:10:\d+: This scenario checks nothing/,
      /a.yaml:11:\d+: There is no file missing.json/,
      /a.yaml:12:\d+: List the effects/,
      /b.yaml:2:\d+: .*tabs/,
      /c.yaml:1:\d+: .*scenarios/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

it('calls no real connector, scripts built-in tools too, sets the clock, and reads a file as Windows saves it', async () => {
  const real = await startReceiver();
  const config = desk
    .replace("'${DESK_URL}'", real.url)
    .replace("'${DESK_SECRET}' }", `whsec_c2VjcmV0 }\n  stripe: { type: stripe, token: '\${STRIPE_KEY}' }`)
    .replace('  denials:', '  denials:\n    - { id: weekends, tools: [get_ticket], when: now.getDayOfWeek() == 0 }')
    .replace('tools: [get_ticket, read_messages]', 'tools: [get_ticket, read_messages, get_stripe_payment]');
  const scenarios = `\uFEFF${TICKETS}scenarios:
  - name: Sunday
    now: 2030-01-06T23:00:00Z
    tools: { get_stripe_payment: [{ result: { owner: ada } }] }
    steps:
      - { call: get_ticket, with: { id: T-1 }, expect: Denied }
      - wait: 2h
      - { call: get_ticket, with: { id: T-1 }, expect: succeeded }
      - { call: get_stripe_payment, with: { payment_intent: pi_1 }, expect: succeeded }
`.replaceAll('\n', '\r\n');
  const result = await run({ 'deedgate.yaml': config, 's.yaml': scenarios }, 's.yaml').finally(real.close);
  expect(result).toMatchObject({ stderr: '', stdout: expect.stringContaining('1 passed, 0 failed') });
  expect(real.deliveries).toEqual([]);
});
