import { SERVICES } from '@deedgate/contracts';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { kafka } from '../kafka';
import { program } from '../needs';
import { freePort, ROOT } from '../process';
import { asProcess, composeServices, withoutSecrets } from './compose';
import { Member } from './member';

export const caddy = program('caddy', 'version', 'Caddy 2.6 or later (apt install caddy)');

/** For `describeWith`, in suites that call `startCluster`. */
export const clusters = { present: () => kafka.present() && caddy.present(), how: `${caddy.how}, and ${kafka.how}` };

export const PASSWORDS = {
  EVENTSTORE_ADMIN_PASSWORD: 'admin-in-tests',
  EVENTSTORE_OPS_PASSWORD: 'ops-in-tests',
  DEEDGATE_EVENTSTORE_PASSWORD: 'deedgate-in-tests',
};
export const compose = composeServices(PASSWORDS);

const BEHIND_PROXY = ['intake', 'review', 'audit'];

async function freePorts(count) {
  const ports = new Set();
  while (ports.size < count) ports.add(await freePort());
  return [...ports];
}

/** The real proxy, with the repository's Caddyfile. `upstreams` has a list of URLs for each service behind it. */
export function proxyFor(upstreams, port, folder) {
  const hosts = BEHIND_PROXY.map((name) => [`${name}:7400`, upstreams[name].map((url) => new URL(url).host).join(' ')]);
  const [caddyfile, mounted] = compose.proxy.volumes[0].split(':');
  const local = { '0.0.0.0': '127.0.0.1', 7400: port, '/tmp': folder, [mounted]: join(ROOT, caddyfile) };
  return new Member(asProcess(compose.proxy, { ...local, ...Object.fromEntries(hosts) }), `http://127.0.0.1:${port}`);
}

/** The stand-in for EventStoreDB, with TLS and ACLs, prepared as compose prepares the server. */
async function startStandIn(members, folder) {
  const { environment } = compose.eventstore;
  const args = ['test/support/eventstore/index.cjs'];
  const server = new Member({ program: 'node', args, env: { ...environment, TMPDIR: folder } });
  members.push(server);
  await server.start();
  const local = { 'eventstore:2113?tlsCAFile=/certs/ca/ca.crt': server.printed.replace('esdb://', '') };
  const grants = new Member(asProcess(compose['eventstore-grants'], local));
  members.push(grants);
  await grants.start();
  return local;
}

function storeVariables(store, name) {
  if (store === 'stand-in') return {};
  if (store === 'sqlite') return { DEEDGATE_EVENTSTORE_URL: undefined };
  const NODE_OPTIONS = '--require ./test/support/cluster/own-streams.cjs';
  return { DEEDGATE_EVENTSTORE_URL: store, NODE_OPTIONS, TEST_STREAM_SUFFIX: `.${name}` };
}

/**
 * The six services as processes, over Kafka and behind the proxy, each with its command and environment from
 * docker-compose.yml. Recovery sweeps are off unless `env` says otherwise, so that a broken topic cannot hide.
 *
 * `store` is 'sqlite' (one shared file), 'stand-in', or the URL of an EventStoreDB server. `replicas` has a number for
 * each service that is to have more than one. `services.NAME` lists that service's `Member`s.
 */
export async function startCluster({ config, brokers, store = 'sqlite', replicas = {}, env = {} }) {
  const folder = mkdtempSync(join(tmpdir(), 'deedgate-cluster-'));
  const members = [];
  async function close() {
    await Promise.all(members.map((member) => member.kill()));
    rmSync(folder, { recursive: true, force: true });
  }

  const configFile = join(folder, 'deedgate.yaml');
  const { config: shown, files } = withoutSecrets(config);
  writeFileSync(configFile, JSON.stringify(shown, null, 1));
  const prefix = `test-${randomUUID().slice(0, 8)}.`;
  const kafkaEnv = { DEEDGATE_KAFKA_BROKERS: brokers, DEEDGATE_KAFKA_PREFIX: prefix };
  const extra = {
    DEEDGATE_KAFKA_PREFIX: prefix,
    DEEDGATE_KAFKA_PARTITIONS: '2',
    DEEDGATE_RECOVERY_SWEEPS: 'off',
    ...storeVariables(store, prefix),
    ...env,
  };

  try {
    const everywhere = {
      ...(store === 'stand-in' && (await startStandIn(members, folder))),
      '/etc/deedgate/deedgate.yaml': configFile,
      'kafka:9092': brokers,
      '0.0.0.0': '127.0.0.1',
      '/tmp': folder,
    };
    const names = SERVICES.flatMap((name) => Array(replicas[name] ?? 1).fill(name));
    const [proxyPort, ...ports] = await freePorts(names.length + 1);
    const services = Object.fromEntries(SERVICES.map((name) => [name, []]));
    for (const [index, name] of names.entries()) {
      const local = { ...everywhere, 7400: ports[index], '/data': join(folder, store === 'sqlite' ? 'data' : name) };
      const command = asProcess(compose[name], local, files);
      Object.assign(command.env, extra);
      services[name].push(new Member(command, `http://127.0.0.1:${ports[index]}`));
    }
    const upstreams = Object.fromEntries(BEHIND_PROXY.map((name) => [name, services[name].map(({ url }) => url)]));
    const proxy = proxyFor(upstreams, proxyPort, folder);
    const gate = [...Object.values(services).flat(), proxy];
    members.push(...gate);
    await Promise.all(gate.map((member) => member.start()));
    const ready = () => Promise.all(gate.filter(({ running }) => running).map((member) => member.ready()));
    return { url: proxy.url, services, proxy, kafkaEnv, configFile, ready, close };
  } catch (error) {
    await close();
    throw error;
  }
}
