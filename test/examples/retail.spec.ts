import { writeFileSync } from 'node:fs';
import { describeWith } from '../support/needs';
import { runNode } from '../support/process';
import { usePackage } from './package';
import { retailData, RUNS_FILE, startRetail } from './retail';

const pkg = usePackage();
const replay = (file) => runNode([pkg.path('examples/retail/replay.mjs'), file]);
function saved(text) {
  writeFileSync(pkg.path('runs.jsonl'), text);
  return pkg.path('runs.jsonl');
}

const ADDRESS = { address1: '1 Rue Émile', address2: '', city: 'Lyon', state: 'ARA', country: 'FR', zip: '69001' };
const order = (order_id, user_id) => JSON.stringify({ order_id, user_id, address: ADDRESS, items: [] }).slice(0, -3);
const look = (id, owner) => ({ tool: 'get_order_details', arguments: { order_id: id }, result: order(id, owner) });
const cancel = (id, owner, reason = 'no longer needed') => ({
  tool: 'cancel_pending_order',
  arguments: { order_id: id, reason },
  result: order(id, owner),
});
const run = (run_id, user_id, ...calls) => ({ run_id, user_id, calls });
const ANNS = run('anns', 'ann', look('#W0000001', 'ann'));

describeWith(retailData, 'the recorded retail runs', () => {
  it('all pass through the gate, and the shop sees every promise kept', async () => {
    const { code, stdout, stderr } = await replay(RUNS_FILE);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout.split('\n').map((line) => line.trim())).toEqual([
      '194 runs, 1464 calls',
      '25 read failed',
      '1144 read succeeded',
      '24 write failed (approved by a lead)',
      '219 write succeeded (approved by a lead)',
      '52 write succeeded',
      'The shop got 295 writes, and refused 24.',
      expect.stringContaining('None came before its approval or twice'),
      '',
    ]);
  }, 300_000);
});

describe('what the recordings lack', () => {
  let retail;
  beforeAll(async () => {
    retail = await startRetail(pkg, [ANNS, run('bobs', 'bob', look('#W0000002', 'bob'), look('#W0000003', 'bob'))]);
  });
  afterAll(() => retail.gate.stop());
  beforeEach(() => {
    retail.shop.written.clear();
    retail.shop.faults.length = 0;
  });
  const actionsOf = async (one) => (await retail.play([one])).map(({ action }) => action);

  it("keeps a customer out of another's records", async () => {
    const actions = await actionsOf(
      run(
        'prying',
        'bob',
        { tool: 'find_user_id_by_email', arguments: { email: 'ann@example.com' }, result: 'ann' },
        look('#W0000001', 'ann'),
        { tool: 'get_user_details', arguments: { user_id: 'ann' }, result: '{}' },
        cancel('#W0000001', 'ann'),
        { tool: 'modify_pending_order_address', arguments: { order_id: '#W0000001', ...ADDRESS }, result: '{}' },
      ),
    );
    expect(actions.map(({ denial }) => `${denial.question} ${denial.code}`)).toEqual(
      ['resource', 'resource', 'arguments', 'resource', 'resource'].map((question) => `${question} no_grant`),
    );
    expect(actions.map(({ result }) => result)).toEqual(Array(5).fill(undefined));
    expect(retail.shop.written.size).toBe(0);
  });

  it('denies a write that fails its schema', async () => {
    const [{ denial }] = await actionsOf(run('malformed', 'bob', cancel('#W0000002', 'bob', 'felt like it')));
    expect(denial).toMatchObject({ code: 'invalid_payload', message: expect.stringContaining('reason') });
    expect(retail.shop.written.size).toBe(0);
  });

  it('sends a write that a run repeats once', async () => {
    const call = cancel('#W0000002', 'bob');
    const [first, second] = await actionsOf(run('repeating', 'bob', call, call));
    expect(second).toMatchObject({ id: first.id, status: 'succeeded', duplicate: true });
    expect(retail.shop).toMatchObject({ written: new Set([first.id]), faults: [] });
  });

  it('knows a repeat without a key too, also from another run', async () => {
    const call = cancel('#W0000003', 'bob');
    const request = { action_type: call.tool, payload: call.arguments, user_id: 'bob', evidence_refs: ['chat'] };
    retail.shop.expect('bob', call);
    const { id, digest, gate_level } = await retail.submit({ ...request, run_id: 'one' });
    retail.shop.leadApproves(id);
    await retail.approve({ id, digest, gate_level });
    expect(await retail.submit({ ...request, run_id: 'two' })).toMatchObject({ id, duplicate: true });
    expect([...retail.shop.written]).toEqual([id]);
  });
});

it("the shop's own checks can fail", async () => {
  const { Shop } = await pkg.load('examples/retail/shop.mjs');
  const shop = new Shop([ANNS], () => ({ reviews: [], digest: 'd' }));
  const call = { ...cancel('#W0000001', 'ann'), result: 'Error: Too late' };
  shop.expect('ann', call);
  const deliver = () => shop.tools[call.tool](call.arguments, { actionId: 'act_1', userId: 'ann' }).catch(() => {});
  await deliver();
  await deliver();
  shop.confirm({ id: 'act_1', action_type: call.tool, status: 'succeeded' });
  for (const fault of ['before a lead agreed', 'before its approval was recorded', 'twice', 'did not do it'])
    expect(shop.faults.join()).toContain(fault);
});

describe('a runs file', () => {
  const line = JSON.stringify(ANNS);

  it('may have a byte order mark, CRLF and blank lines', async () => {
    const { readRuns } = await pkg.load('examples/retail/runs-file.mjs');
    expect(readRuns(saved(`\uFEFF\r\n${line}\r\n \r\n`))).toEqual([ANNS]);
  });

  it.each([
    [`${line}\n{"run_id":`, /runs\.jsonl:2: .*JSON/],
    [`${line}\n\n${line}`, /runs\.jsonl:3: an earlier line has the run_id "anns"/],
    [line.replace('"tool"', '"name"'), /runs\.jsonl:1: calls\.0\.tool/],
    ['\n', /holds no runs/],
    [Buffer.from(`\uFEFF${line}`, 'utf16le'), /utf-8/],
  ])('is refused with the cause (%#)', async (text, cause) => {
    expect(await replay(saved(text))).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
  });
});
