import { execFile, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const here = dirname(fileURLToPath(import.meta.url));
const CLUSTER_ID = 'ZGVlZGdhdGUta2Fma2EtMQ';
const LOG = '-Dorg.slf4j.simpleLogger';
const JVM = [
  '-Xmx512m',
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  `${LOG}.defaultLogLevel=warn`,
  `${LOG}.log.kafka.server.KafkaRaftServer=info`,
];

async function run(command, args, env) {
  try {
    await promisify(execFile)(command, args, { env });
  } catch (error) {
    const why = error.code === 'ENOENT' ? 'it is not installed' : `${error.stdout}${error.stderr}`;
    throw new Error(`The local Kafka needs Java 17 or later and Maven, and "${command}" failed: ${why}`);
  }
}

/** The broker's jars. Maven is asked only when the pom has changed or a jar has gone. */
async function classpath() {
  const pom = join(here, 'pom.xml');
  const version = createHash('sha256').update(readFileSync(pom)).digest('hex').slice(0, 16);
  const cache = join(here, '../../node_modules/.cache/deedgate', `kafka-classpath-${version}`);
  const cached = () => readFileSync(cache, 'utf8').trim();
  if (existsSync(cache) && cached().split(delimiter).every(existsSync)) return cached();
  const draft = `${cache}.${process.pid}`;
  mkdirSync(dirname(cache), { recursive: true });
  await run('mvn', ['-B', '-q', '-f', pom, 'dependency:build-classpath', `-Dmdep.outputFile=${draft}`]);
  renameSync(draft, cache);
  return cached();
}

// Below the range that systems give to other sockets, so that none takes the port before its user listens. Each Jest
// worker goes through a block of its own.
const PORTS_IN_BLOCK = 1000;
const FIRST_PORT = 12_000 + (Number(process.env.JEST_WORKER_ID ?? 0) % 20) * PORTS_IN_BLOCK;
let lastOffset = Math.floor(Math.random() * PORTS_IN_BLOCK);

export async function freePort() {
  for (;;) {
    const port = FIRST_PORT + (++lastOffset % PORTS_IN_BLOCK);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
    } catch (error) {
      if (error.code === 'EADDRINUSE') continue;
      throw error;
    }
    await once(server.close(), 'close');
    return port;
  }
}

function propertiesFor({ port, controllerPort, folder, listeners }) {
  const all = [{ name: 'PLAINTEXT', protocol: 'PLAINTEXT', port }, ...listeners];
  const addresses = all.map(({ name, port }) => `${name}://127.0.0.1:${port}`).join();
  return {
    'process.roles': 'broker,controller',
    'node.id': 1,
    'controller.quorum.voters': `1@127.0.0.1:${controllerPort}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `${addresses},CONTROLLER://127.0.0.1:${controllerPort}`,
    'advertised.listeners': addresses,
    'listener.security.protocol.map': `${all.map(({ name, protocol }) => `${name}:${protocol}`).join()},CONTROLLER:PLAINTEXT`,
    'log.dirs': join(folder, 'data').replaceAll('\\', '/'),
    'offsets.topic.replication.factor': 1,
    'offsets.topic.num.partitions': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'group.initial.rebalance.delay.ms': 0,
    'log.cleaner.dedupe.buffer.size': 8 * 1024 * 1024,
    // After a kill, the broker may register again only once its old session has run out.
    'broker.session.timeout.ms': 5000,
    'broker.heartbeat.interval.ms': 500,
  };
}

/**
 * Starts a one-node Apache Kafka on 127.0.0.1, with its data in `folder`, and resolves with its process once it
 * serves. `listeners` (`{name, protocol, port}`) and `properties` add to the plain set-up.
 */
export async function launchBroker({ port, folder, listeners = [], properties = {}, onLine = () => {} }) {
  const env = { ...process.env, CLASSPATH: await classpath() };
  const file = join(folder, 'server.properties');
  const settings = { ...propertiesFor({ port, controllerPort: await freePort(), folder, listeners }), ...properties };
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  mkdirSync(folder, { recursive: true });
  // Java reads the file as Latin-1.
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, lines.join('').replace(/[\u0080-\uffff]/g, escape));
  if (!existsSync(join(folder, 'data/meta.properties'))) {
    await run('java', [...JVM, 'kafka.tools.StorageTool', 'format', '-t', CLUSTER_ID, '-c', file], env);
  }

  const broker = spawn('java', [...JVM, 'kafka.Kafka', file], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  const kill = () => broker.kill('SIGKILL');
  process.once('exit', kill);
  broker.once('exit', () => process.off('exit', kill));
  return new Promise((resolve, reject) => {
    let firstError;
    createInterface(broker.stderr).on('line', (line) => {
      onLine(line);
      if (/^[\w.]+(Exception|Error)\b/.test(line)) firstError ??= line;
      if (line.includes('Kafka Server started')) resolve(broker);
    });
    broker.once('error', reject);
    broker.once('close', (code) => reject(new Error(`Kafka did not start: ${firstError ?? `exit code ${code}`}`)));
  });
}
