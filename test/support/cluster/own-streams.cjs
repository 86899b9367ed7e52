// Preloaded into a cluster's processes on a server that is not ours to empty. The client adds a suffix to each stream
// name, and disguises the events of other streams as the server's own, so the cluster starts from an empty log.
const { EventStoreDBClient } = require('@eventstore/db-client');

const suffix = process.env.TEST_STREAM_SUFFIX;
const client = EventStoreDBClient.prototype;

function withOwnNames(records) {
  const { push } = records;
  records.push = (record) => {
    const name = record?.event?.streamId;
    if (name) record.event.streamId = name.endsWith(suffix) ? name.slice(0, -suffix.length) : `$${name}`;
    return push.call(records, record);
  };
  return records;
}

function wrap(method, around) {
  const original = client[method];
  Object.defineProperty(client, method, {
    value(...args) {
      return around(original.bind(this), ...args);
    },
  });
}

for (const method of ['appendToStream', 'deleteStream'])
  wrap(method, (call, name, ...rest) => call(name + suffix, ...rest));
wrap('readStream', (call, name, ...rest) => withOwnNames(call(name + suffix, ...rest)));
for (const method of ['readAll', 'subscribeToAll']) wrap(method, (call, ...args) => withOwnNames(call(...args)));
