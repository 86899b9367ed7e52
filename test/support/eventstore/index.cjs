// A stand-in for one EventStoreDB node, in memory, for the real client to talk to. It is no evidence about the real
// server. As a process: `node test/support/eventstore/index.cjs [PORT]` prints its URL, and runs until it is signalled.
const { execFileSync } = require('node:child_process');
const { mkdtempSync, readFileSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { promisify } = require('node:util');
const { Server, ServerCredentials } = require('@grpc/grpc-js');
const { StreamsService } = require('@eventstore/db-client/generated/streams_grpc_pb');
const { UsersService } = require('@eventstore/db-client/generated/users_grpc_pb');
const { accessControl } = require('./access.cjs');
const { Log } = require('./log.cjs');
const { streamsService } = require('./streams-service.cjs');
const { failure } = require('./wire.cjs');

/** A certificate for localhost, made with the `openssl` program. */
function selfSigned() {
  const folder = mkdtempSync(join(tmpdir(), 'deedgate-tls-'));
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -keyout key.pem -out cert.pem';
  execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'ignore' });
  const caFile = join(folder, 'cert.pem');
  const pair = { private_key: readFileSync(join(folder, 'key.pem')), cert_chain: readFileSync(caFile) };
  return { folder, caFile, credentials: ServerCredentials.createSsl(null, [pair]) };
}

/** With `adminPassword` it demands TLS and credentials and applies ACLs. `url` never holds credentials. */
async function startEventStoreStandIn({ port = 0, adminPassword } = {}) {
  const log = new Log();
  const access = accessControl(log, adminPassword);
  const faults = { unavailable: false, repliesToLose: { $w: 0, $d: 0 }, callsToIgnore: 0, subscriptions: new Set() };
  const tls = adminPassword && selfSigned();
  let server;

  async function listen() {
    server = new Server();
    const read = { ...StreamsService.read, responseSerialize: (bytes) => bytes };
    server.addService({ ...StreamsService, read }, streamsService(log, access, faults));
    server.addService(UsersService, access.usersService);
    port = await promisify(server.bindAsync.bind(server))(
      `127.0.0.1:${port}`,
      tls?.credentials ?? ServerCredentials.createInsecure(),
    );
  }

  function dropSubscriptions({ cleanly = false } = {}) {
    for (const drop of faults.subscriptions) drop(cleanly ? undefined : failure('UNAVAILABLE', 'Server Is Not Ready'));
  }

  await listen();
  return {
    url: tls
      ? `esdb://localhost:${port}?tlsCAFile=${encodeURIComponent(tls.caFile)}`
      : `esdb://127.0.0.1:${port}?tls=false`,
    /** The next calls of a method, 'append' or 'delete', take effect and are answered with a timeout. */
    loseReplies: (count, method = 'append') => void (faults.repliesToLose[method === 'delete' ? '$d' : '$w'] = count),
    /** The next calls have no effect and get no answer. */
    ignoreCalls: (count) => void (faults.callsToIgnore = count),
    dropSubscriptions,
    subscriptionCount: () => faults.subscriptions.size,
    setUnavailable(unavailable) {
      faults.unavailable = unavailable;
      if (unavailable) dropSubscriptions();
    },
    /** Cuts every connection, and listens again once `whileDown` is done. The data stays. */
    async restart(whileDown = () => {}) {
      server.forceShutdown();
      await whileDown();
      await listen();
    },
    writeSystemEvent: () => log.writeJson('$stats-stand-in', '$statsCollected', {}),
    async close() {
      server.forceShutdown();
      if (tls) rmSync(tls.folder, { recursive: true, force: true });
    },
  };
}

module.exports = { startEventStoreStandIn };

if (require.main === module) {
  const adminPassword = process.env.EVENTSTORE_DEFAULT_ADMIN_PASSWORD;
  startEventStoreStandIn({ port: Number(process.argv[2] ?? 0), adminPassword }).then(({ url }) => console.log(url));
}
