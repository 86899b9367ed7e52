import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { inspect, promisify } from 'node:util';
import { EventStoreDBClient, jsonEvent } from '@eventstore/db-client';
import { NO_STREAM } from '@deedgate/event-store';
import { startEventStoreStandIn } from '../support/eventstore';
import { describeWith, program } from '../support/needs';
import { eventually } from '../support/wait';
import { events, streamName, useFixtures } from './fixtures';

describeWith(
  program('openssl', 'version', 'the openssl program'),
  'EventStoreDB set-up, on the stand-in with TLS and ACLs',
  () => {
    const { defer, follow, open } = useFixtures();
    const PASSWORD = 'p@ss/w:rd';
    let server;
    beforeEach(async () => {
      server = await startEventStoreStandIn({ adminPassword: 'admin-secret' });
      defer(server.close);
    });

    const urlWith = (password) => server.url.replace('//', `//deedgate:${encodeURIComponent(password)}@`);
    const connect = (password = PASSWORD) => open({ eventStoreUrl: urlWith(password) });
    const setUp = (env = {}, ...args) =>
      promisify(execFile)(process.execPath, [join(__dirname, '../../infra/eventstore/set-up.mjs'), ...args], {
        env: {
          EVENTSTORE_URL: server.url,
          EVENTSTORE_ADMIN_PASSWORD: 'admin-secret',
          DEEDGATE_EVENTSTORE_PASSWORD: PASSWORD,
          ...env,
        },
      });

    it('makes a user who can append and follow, but not delete, truncate or change the rules', async () => {
      await setUp();
      const store = await connect();
      expect(await store.append('control', NO_STREAM, events(1))).toBe(true);
      expect(await follow(store).reach(1)).toEqual(await store.readLog(undefined, 5));
      const client = EventStoreDBClient.connectionString(server.url);
      const asUser = { credentials: { username: 'deedgate', password: PASSWORD } };
      await expect(client.deleteStream('control', asUser)).rejects.toThrow('Access Denied');
      await expect(client.setStreamMetadata('control', { truncateBefore: 1 }, asUser)).rejects.toThrow('Access Denied');
      await expect(client.appendToStream('$settings', jsonEvent({ type: 'x', data: {} }), asUser)).rejects.toThrow(
        'Access Denied',
      );
    });

    it('makes keys erasable on each run, and revives none', async () => {
      await setUp();
      const store = await connect();
      const keys = Array.from({ length: 40 }, () => streamName('key'));
      await Promise.all(keys.map((key) => store.append(key, NO_STREAM, events(1))));
      await expect(store.deleteKeyStream(keys[0])).rejects.toThrow('Run infra/eventstore/set-up.mjs');
      expect(await store.readLast(keys[0])).toMatchObject({ type: 'Happened' });
      expect(await store.read(keys[0])).toHaveLength(1);
      await setUp();
      await Promise.all(keys.map((key) => store.deleteKeyStream(key)));
      await setUp();
      expect(await store.readLast(keys[0])).toBeUndefined();
      expect(await store.append(keys[0], NO_STREAM, events(1))).toBe(true);
    });

    it('with --follow, makes each new key erasable, also under a name used before', async () => {
      const following = setUp({}, '--follow');
      defer(() => (following.child.kill(), following.catch(() => {})));
      const store = await connect();
      const key = streamName('key');
      await eventually(() => store.head());
      for (const secret of events(2)) {
        expect(await store.append(key, NO_STREAM, [secret])).toBe(true);
        await eventually(() => store.deleteKeyStream(key));
        expect(await store.readLast(key)).toBeUndefined();
      }
    });

    it('changes the password, and the old one is refused without being shown', async () => {
      await setUp({ DEEDGATE_EVENTSTORE_PASSWORD: 'old-secret' });
      await setUp();
      expect(await (await connect()).read('control')).toEqual([]);
      const error = await (
        await connect('old-secret')
      )
        .append('control', NO_STREAM, events(1))
        .catch((thrown) => thrown);
      expect(error.message).toMatch('UNAUTHENTICATED');
      expect(inspect(error, { depth: 9 })).not.toMatch('old-secret');
    });

    it('fails with the reason', async () => {
      await expect(setUp({ EVENTSTORE_ADMIN_PASSWORD: 'wrong' })).rejects.toThrow(/set-up failed.*UNAUTHENTICATED/);
      await expect(setUp({ DEEDGATE_EVENTSTORE_PASSWORD: '' })).rejects.toThrow('Set DEEDGATE_EVENTSTORE_PASSWORD');
    });
  },
);
