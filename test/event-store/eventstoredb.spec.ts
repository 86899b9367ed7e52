import { inspect } from 'node:util';
import { EventStoreDBClient } from '@eventstore/db-client';
import { NO_STREAM } from '@deedgate/event-store';
import { startEventStoreStandIn } from '../support/eventstore';
import { eventually } from '../support/wait';
import { eventStoreContract } from './contract';
import { event, events, ids, streamName, useFixtures } from './fixtures';

const fixtures = useFixtures();
const { defer, follow } = fixtures;
let server, troubles;
beforeEach(async () => {
  server = await startEventStoreStandIn();
  defer(server.close);
  troubles = [];
});
const open = (eventStoreUrl = server.url) =>
  fixtures.open({ eventStoreUrl, onTrouble: ({ message }) => troubles.push(message) });

describe('the EventStoreDB client, on the stand-in', () =>
  eventStoreContract(fixtures, () => Promise.all([open(), open()])));

describe('faults', () => {
  it('writes once when replies are lost', async () => {
    const store = await open();
    server.loseReplies(2);
    expect(await store.append('control', NO_STREAM, events(2))).toBe(true);
    expect(await store.read('control')).toHaveLength(2);
  });

  it('spares the next key when a delete is repeated', async () => {
    const [store, other] = [await open(), await open()];
    const [key, next] = [streamName('key'), event()];
    await store.append(key, NO_STREAM, events(1));
    const deleting = store.deleteKeyStream(key);
    server.loseReplies(3, 'delete');
    await eventually(async () => expect(await other.append(key, NO_STREAM, [next])).toBe(true));
    await deleting;
    expect(await store.readLast(key)).toMatchObject(next);
  });

  it('asks again when the server stays silent', async () => {
    const store = await open(`${server.url}&defaultDeadline=1000`);
    server.ignoreCalls(1);
    expect(await store.append('control', NO_STREAM, events(1))).toBe(true);
    server.ignoreCalls(1);
    expect(await store.read('control')).toHaveLength(1);
  });

  it('gives up on a server that stays unavailable, and works once it is back', async () => {
    const store = await open(`${server.url}&defaultDeadline=1000`);
    server.setUnavailable(true);
    await Promise.all([
      expect(store.append('control', NO_STREAM, events(1))).rejects.toThrow(/did not append to control.*Not Ready/),
      expect(store.read('control')).rejects.toThrow('did not read control'),
      expect(store.head()).rejects.toThrow('did not read the log'),
    ]);
    server.setUnavailable(false);
    expect(await store.append('control', NO_STREAM, events(1))).toBe(true);
  });

  it.each([false, true])('resumes a dropped subscription behind a slow handler (cleanly: %s)', async (cleanly) => {
    const store = await open();
    const written = events(1500);
    await store.append('control', NO_STREAM, written.slice(0, 1400));
    const follower = follow(store, undefined, () =>
      troubles.length < 2 ? server.dropSubscriptions({ cleanly }) : undefined,
    );
    await follower.reach(1400);
    await store.append('control', 1399, written.slice(1400));
    expect(ids(await follower.reach(1500))).toEqual(ids(written));
    expect(troubles[0]).toMatch('dropped and will resume');
    follower.stop();
    await eventually(() => expect(server.subscriptionCount()).toBe(0));
  });

  it('rides out a restart under load', async () => {
    const store = await open(`${server.url}&defaultDeadline=30000`);
    const follower = follow(store);
    const writing = Array.from({ length: 10 }, async () => {
      const stream = streamName();
      for (let revision = 0; revision < 30; revision++)
        expect(await store.append(stream, revision - 1, events(1))).toBe(true);
    });
    await follower.reach(10);
    await server.restart(() => eventually(() => expect(troubles.length).toBeGreaterThan(1)));
    await Promise.all(writing);
    expect(await follower.reach(300)).toEqual(await store.readLog(undefined, 1000));
  });
});

describe('the server’s own ways', () => {
  it('keeps system events out of the log', async () => {
    const store = await open();
    expect(await store.head()).toBeUndefined();
    for (const revision of [NO_STREAM, 0]) {
      await store.append('control', revision, events(1));
      for (let count = 0; count < 700; count++) server.writeSystemEvent();
    }
    const log = await store.readLog(undefined, 2);
    expect(log.map(({ revision }) => revision)).toEqual([0, 1]);
    expect(await store.head()).toBe(log[1].position);
    expect(await follow(store).reach(2)).toEqual(log);
  });

  it('leaves no key as the last event of a deleted stream, which a scavenge would keep', async () => {
    const [store, key] = [await open(), streamName('key')];
    await store.append(key, NO_STREAM, events(1));
    await store.deleteKeyStream(key);
    const all = await EventStoreDBClient.connectionString(server.url).readAll().toArray();
    expect(all.filter(({ event }) => event.streamId === key).map(({ event }) => event.type)).toEqual([
      'Happened',
      'KeyErasing',
    ]);
  });

  it('has no entry inside a record', async () => {
    expect(await (await open()).entryAt(`${'1'.padStart(20, '0')}-${'1'.padStart(20, '0')}`)).toBeUndefined();
  });

  it('refuses an append over the limit, and one that no follower would see', async () => {
    const store = await open();
    await expect(store.append('control', NO_STREAM, events(2, `"${'x'.repeat(600_000)}"`))).rejects.toThrow(
      'Maximum Append Size',
    );
    await expect(store.append('$settings', NO_STREAM, events(1))).rejects.toThrow('neither a stream of the log');
    expect(await store.head()).toBeUndefined();
  });

  it('reports a conflict when the URL turns off throwing', async () => {
    const store = await open(`${server.url}&throwOnAppendFailure=false`);
    expect(await store.append('control', 3, events(1))).toBe(false);
  });
});

it.each([
  ['https://deedgate:hunter2@localhost', 'must look like'],
  ['esdb://deedgate:hunter2', 'needs a user and a password'],
  ['esdb://deedgate:hunter2%@localhost', 'stray "%"'],
  ['esdb://deedgate:a@hunter2@localhost:port', 'expected port number'],
  ['esdb://deedgate:hunter2@localhost?tlsCAFile=missing.pem', 'certificate file'],
])('says what is wrong with %s, but not the password', async (url, message) => {
  const error = await open(url).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(inspect(error, { depth: 9 })).not.toMatch('hunter2');
});
