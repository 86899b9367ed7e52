import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { parse } from 'yaml';
import { builtPackage } from '../package/built';
import { clusters, startCluster } from '../support/cluster';
import { useBroker } from '../support/cluster/desk';
import { SECRET, tokenOf } from '../support/desk-config';
import { data, describeWith, sharedData } from '../support/needs';
import { ROOT } from '../support/process';
import { keysOf } from './senders';

/** The example's rulebook, where a fraud check must also agree to whatever moves money. */
function retailConfig(url) {
  const config = parse(readFileSync(join(ROOT, 'examples/retail/deedgate.yaml'), 'utf8'), { merge: true });
  const money = Object.keys(config.tools).filter((name) => config.tools[name].risk === 'external-side-effect');
  config.agents['retail-agent'] = { boundary: 'effect-bearing', public_key: keysOf('retail-agent').publicKey };
  config.reviewer_services = { 'fraud-check': { roles: ['fraud'], public_key: keysOf('fraud-check').publicKey } };
  for (const [name, person] of Object.entries(config.people)) person.token = tokenOf(name);
  Object.assign(config.connectors.shop, { url, secret: SECRET });
  config.policy.reviews = [{ id: 'fraud-check', tools: money, role: 'fraud' }];
  return { config, money };
}

async function playOverKafka({ load }, brokers, afterwards) {
  const [sdk, { KafkaAgent, KafkaReviewer }, { webhookHandler }] = await Promise.all(
    ['index', 'kafka', 'webhook'].map((name) => load(`dist/sdk/${name}.js`)),
  );
  const [{ play }, { overHttp }, { readRuns }, { Shop }] = await Promise.all(
    ['play', 'over-http', 'runs-file', 'shop'].map((name) => load(`retail/${name}.mjs`)),
  );
  const runs = readRuns(sharedData('retail/runs.jsonl'));
  const shop = new Shop(runs, (id) => agent.get(id));
  const server = createServer(webhookHandler({ secret: SECRET, tools: shop.tools }).node);
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterwards(() => server.close().closeAllConnections());

  const { config, money } = retailConfig(`http://127.0.0.1:${server.address().port}`);
  const { url, kafkaEnv, close } = await startCluster({ config, brokers });
  afterwards(close);
  const as = (name) => ({ name, privateKey: keysOf(name).privateKey, url, env: kafkaEnv });
  const agent = new KafkaAgent(as('retail-agent'));
  const fraudCheck = new KafkaReviewer(as('fraud-check'));
  afterwards(() => Promise.all([agent.close(), fraudCheck.close()]));
  await fraudCheck.review(() => ({ decision: 'approved' }));

  const lead = new sdk.ReviewerClient({ url, token: tokenOf('lead') });
  // The lead waits for the fraud check, so that the shop would notice if that alone let money move.
  const afterFraudCheck = async ({ id }) => {
    let action;
    do action = await lead.get(id, { wait: 0.2 });
    while (action.awaiting_roles?.includes('fraud'));
    return action;
  };
  const { submit, approve } = overHttp(agent, lead);
  const outcomes = await play(runs, {
    shop,
    approve,
    submit: async (request) => {
      const action = await submit(request);
      return sdk.awaitsPerson(action.status) ? afterFraudCheck(action) : action;
    },
  });
  return { runs, shop, money, outcomes };
}

describeWith(data('retail', 'the recorded retail runs'), 'the retail runs', () => {
  describeWith(clusters, 'with the agent and a reviewer service on Kafka', () => {
    jest.setTimeout(1_800_000);
    const broker = useBroker();
    const cleanUps = [];
    afterEach(async () => {
      while (cleanUps.length > 0) await cleanUps.pop()();
    });

    test('every call settles, and money moves only after both the service and a lead', async () => {
      const built = builtPackage();
      cleanUps.push(built.remove);
      cpSync(join(ROOT, 'examples/retail'), join(built.folder, 'retail'), { recursive: true });
      const { runs, shop, money, outcomes } = await playOverKafka(built, broker.brokers, (step) => cleanUps.push(step));

      expect(shop.faults).toEqual([]);
      const actions = outcomes.map(({ action }) => action);
      expect(actions).toHaveLength(runs.flatMap(({ calls }) => calls).length);
      expect(actions.filter(({ status }) => !['succeeded', 'failed', 'denied'].includes(status))).toEqual([]);
      const paid = actions.filter(({ id, action_type }) => money.includes(action_type) && shop.written.has(id));
      expect(paid.length).toBeGreaterThan(0);
      for (const { reviews } of paid) expect(reviews.map((each) => each.reviewer_id)).toEqual(['fraud-check', 'lead']);
    });
  });
});
