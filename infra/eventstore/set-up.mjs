// Prepares an EventStoreDB server for Deedgate. Safe to run again. See README.md beside this file.
import { parseArgs } from 'node:util';
import { EventStoreDBClient, ErrorType, jsonEvent, metastreamOf, streamNameFilter } from '@eventstore/db-client';
import usersGrpc from '@eventstore/db-client/generated/users_grpc_pb.js';
import users from '@eventstore/db-client/generated/users_pb.js';

const USER = 'deedgate';
const ADMINS = '$admins';
const KEY_STREAM_PREFIX = 'key-';

// Whoever may write a stream's metadata ($mw) can truncate it, or give itself any other right.
const SETTINGS = {
  $userStreamAcl: { $r: USER, $w: USER, $d: ADMINS, $mr: ADMINS, $mw: ADMINS },
  $systemStreamAcl: { $r: ADMINS, $w: ADMINS, $d: ADMINS, $mr: ADMINS, $mw: ADMINS },
};

function required(name) {
  if (!process.env[name]) throw new Error(`Set ${name}`);
  return process.env[name];
}

function connect() {
  const url = required('EVENTSTORE_URL');
  if (url.includes('@')) throw new Error('EVENTSTORE_URL must hold no credentials. Use EVENTSTORE_ADMIN_PASSWORD.');
  if (/[?&]tls=false/i.test(url))
    throw new Error('A server without TLS has no users and no ACLs, so there is nothing to set up');
  const credentials = { username: 'admin', password: required('EVENTSTORE_ADMIN_PASSWORD') };
  return { client: EventStoreDBClient.connectionString(url), options: { credentials, requiresLeader: true } };
}

/** The client ships the Users service, but has no methods for it. */
function callUsers({ client, options }, method, Request, fill) {
  const request = new Request().setOptions(fill(new Request.Options().setLoginName(USER)));
  const call = (service) =>
    new Promise((resolve, reject) =>
      service[method](request, ...client.callArguments(options), (error) => (error ? reject(error) : resolve())),
    );
  return client.execute(usersGrpc.UsersClient, method, call);
}

async function ensureUser(server, password) {
  const describe = (user) => user.setFullName('Deedgate').setPassword(password).setGroupsList([]);
  try {
    await callUsers(server, 'create', users.CreateReq, describe);
  } catch (error) {
    if (error.metadata?.get('exception')[0] !== ErrorType.USER_CONFLICT) throw error;
    await callUsers(server, 'resetPassword', users.ResetPasswordReq, (user) => user.setNewPassword(password));
  }
  // A user that was there before may be in $admins.
  await callUsers(server, 'update', users.UpdateReq, describe);
}

/** Not `getStreamMetadata`, which gives a position in the log where it promises a revision. */
async function readMetadata({ client, options }, stream) {
  const last = { ...options, direction: 'backwards', fromRevision: 'end', maxCount: 1 };
  try {
    for await (const { event } of client.readStream(metastreamOf(stream), last)) return event;
  } catch (error) {
    if (error.type !== ErrorType.STREAM_NOT_FOUND) throw error;
  }
}

/** Adds a right to one stream's ACL, and keeps the rest of its metadata. */
async function grant(server, stream, right) {
  const { data = {}, revision = 'no_stream' } = (await readMetadata(server, stream)) ?? {};
  const roles = [data.$acl?.[right] ?? []].flat();
  // Writing the metadata of a deleted stream would make it exist again.
  const deleted = data.$tb > Number.MAX_SAFE_INTEGER;
  if (deleted || roles.includes(USER)) return;
  const event = jsonEvent({ type: '$metadata', data: { ...data, $acl: { ...data.$acl, [right]: [...roles, USER] } } });
  try {
    await server.client.appendToStream(metastreamOf(stream), event, { ...server.options, expectedRevision: revision });
  } catch (error) {
    if (error.type !== ErrorType.WRONG_EXPECTED_VERSION) throw error;
    await grant(server, stream, right);
  }
}

/** ACLs know no prefixes, so each key stream needs a grant of its own. */
async function grantKeyDeletion(server, follow) {
  const filter = streamNameFilter({ prefixes: [KEY_STREAM_PREFIX], checkpointInterval: 1000 });
  const keys = server.client.subscribeToAll({ ...server.options, filter });
  // The signal runs ahead of the buffered events, so it joins their queue.
  keys.once('caughtUp', () => keys.push({ caughtUp: true }));
  try {
    for await (const { event, caughtUp } of keys) {
      if (event) await grant(server, event.streamId, '$d');
      if (!caughtUp) continue;
      console.log(`The user "${USER}" may read the log, append, and delete the key streams that exist now.`);
      if (!follow) return;
    }
    throw new Error('The server ended the subscription');
  } finally {
    await keys.unsubscribe();
  }
}

try {
  const { follow } = parseArgs({ options: { follow: { type: 'boolean' } } }).values;
  const password = required('DEEDGATE_EVENTSTORE_PASSWORD');
  const server = connect();
  // The defaults come first, so that the user never exists with the right to delete.
  await server.client.appendToStream(
    '$settings',
    jsonEvent({ type: 'update-default-acl', data: SETTINGS }),
    server.options,
  );
  await grant(server, '$all', '$r');
  await ensureUser(server, password);
  await grantKeyDeletion(server, follow);
} catch (error) {
  console.error(`EventStoreDB set-up failed: ${error.message}`);
  process.exitCode = 1;
}
