import { writeFileSync } from 'node:fs';
import { parse } from 'yaml';
import { usePackage } from '../examples/package';
import { retailData, RUNS_FILE, startRetail } from '../examples/retail';
import { describeWith } from '../support/needs';
import { runCli } from '../support/process';
import { linesIn } from './history';

/** Stricter in each way that a back-test must work out: arguments, observed state, a result, a limit, steps and taint. */
function stricter(text) {
  const config = parse(text, { merge: true });
  const { tools, policy, runs } = config;
  policy.denials = [
    { id: 'no-gift-cards', tools: ['return_*'], when: "args.payment_method_id.startsWith('gift_card')" },
    { id: 'not-texas', tools: ['cancel_*'], when: "before.address.state == 'TX'" },
  ];
  policy.reviews = [{ id: 'abroad', tools: ['modify_*_address'], when: "args.country != 'USA'", role: 'lead' }];
  policy.grants.find(({ id }) => id === 'own-lookups').result = '!is_error && result.user_id == user';
  policy.limits.push({
    id: 'items',
    tools: ['*_items'],
    per: 'user',
    window: '24h',
    sum: 'size(args.item_ids)',
    max: 6,
  });
  runs.max_steps = 11;
  tools.get_product_details.untrusted = true;
  return JSON.stringify(config, null, 1);
}

const outcomeOf = ({ action, reviewed }) => (action.denial ? 'denied' : reviewed ? 'needs_person' : 'allowed');

describeWith(retailData, 'a back-test on the recorded retail runs', () => {
  const pkg = usePackage();

  it('lists exactly the decisions that a live run under stricter rules changes', async () => {
    const runs = (await pkg.load('examples/retail/runs-file.mjs')).readRuns(RUNS_FILE);
    const strict = await startRetail(pkg, runs, stricter);
    const live = await strict.play().finally(strict.gate.stop);

    const { gate, play, config, shop } = await startRetail(pkg, runs);
    const env = { DEEDGATE_URL: gate.url, DEEDGATE_TOKEN: gate.token('auditor') };
    async function backtest(text) {
      writeFileSync(pkg.path('proposed.yaml'), text);
      const { stdout, stderr } = await runCli(['backtest', pkg.path('proposed.yaml'), '--json'], { env });
      expect(stderr).toBe('');
      const lines = linesIn(stdout);
      expect(lines.pop()).toMatchObject({ done: true, actions: 1464 });
      return lines;
    }
    try {
      const recorded = await play();
      const changed = recorded.flatMap((was, index) => {
        const now = live[index];
        return outcomeOf(was) === outcomeOf(now)
          ? []
          : [[was.action.id, `newly_${outcomeOf(now)}`, now.action.denial?.code]];
      });
      const findings = await backtest(strict.config);
      const listed = findings.map(({ action_id, change, would }) => [action_id, change, would?.denial?.code]);
      expect(listed.sort()).toEqual(changed.sort());

      const causes = findings.flatMap(({ would: { denial, why } }) => why ?? denial.rule ?? denial.code);
      expect([...new Set(causes)].sort()).toEqual([
        'abroad',
        'items',
        'no-gift-cards',
        'not-texas',
        'own-lookups',
        'step_budget',
        'tainted',
      ]);
      expect(await backtest(config)).toEqual([]);
      expect([...shop.faults, ...strict.shop.faults]).toEqual([]);
    } finally {
      await gate.stop();
    }
  }, 600_000);
});
