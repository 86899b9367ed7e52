import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { backupSqliteStore, NO_STREAM } from '@deedgate/event-store';
import { eventually } from '../support/wait';
import { eventStoreContract } from './contract';
import { event, events, ids, streamName, useFixtures } from './fixtures';
import { useRemoteStores } from './remote-store';

const fixtures = useFixtures();
const { defer, folder, follow } = fixtures;
const openRemote = useRemoteStores(fixtures);
let dataDir;
beforeEach(() => void (dataDir = join(folder(), 'data')));
const open = () => fixtures.open({ dataDir });

function rawConnection() {
  const db = new Database(join(dataDir, 'events.db'));
  defer(() => db.close());
  return db;
}

describe('SQLite, one connection', () => eventStoreContract(fixtures, async () => [await open()]));
describe('SQLite, two connections', () => eventStoreContract(fixtures, () => Promise.all([open(), open()])));
describe('SQLite, two processes', () => eventStoreContract(fixtures, async () => [openRemote(dataDir), await open()]));

describe('the SQLite file', () => {
  it('is private', async () => {
    await (await open()).append(streamName(), NO_STREAM, events(1));
    const mode = (...path) => (statSync(join(dataDir, ...path)).mode & 0o777).toString(8);
    expect(mode()).toBe('700');
    expect(readdirSync(dataDir).map((file) => mode(file))).toEqual(['600', '600', '600', '600']);
  });

  it('keeps an append made just before closing', async () => {
    const store = await open();
    const appended = store.append('control', NO_STREAM, events(1));
    await store.close();
    expect(await appended).toBe(true);
    expect(await (await open()).read('control')).toHaveLength(1);
  });

  it('reuses its WAL', async () => {
    const store = await open();
    for (let count = 0; count < 50; count++)
      await store.append(streamName(), NO_STREAM, events(1, `"${'x'.repeat(900_000)}"`));
    expect(statSync(join(dataDir, 'events.db-wal')).size).toBeLessThan(20_000_000);
  });

  it('is refused when it is newer, or no database', async () => {
    await (await open()).close();
    rawConnection().pragma('user_version = 2');
    await expect(open()).rejects.toThrow(/events\.db: it has format 2.*Upgrade Deedgate/);
    dataDir = folder();
    writeFileSync(join(dataDir, 'events.db'), 'some other file');
    await expect(open()).rejects.toThrow(/events\.db: .*file is not a database/);
  });

  it('holds no byte of a deleted key, while another process has it open', async () => {
    const [store, other] = [await open(), openRemote(dataDir)];
    const keys = Array.from({ length: 300 }, (_, index) => ({
      stream: streamName('key'),
      ...event(JSON.stringify(`${index % 5 ? 'erased' : 'kept'}-secret `.repeat(index % 50 === 1 ? 900 : 5))),
    }));
    for (const key of keys)
      await Promise.all([other.append(key.stream, NO_STREAM, [key]), other.append(streamName(), NO_STREAM, events(1))]);
    // Reading the files in this process would drop its locks on them.
    const filesHold = (text) => spawnSync('grep', ['-rqF', text, dataDir]).status === 0;
    const erased = keys.filter(({ body }) => body.includes('erased'));
    expect(filesHold('erased-secret')).toBe(true);
    for (const { stream } of erased) await store.deleteKeyStream(stream);
    expect([filesHold('erased-secret'), filesHold(erased[0].id), filesHold('kept-secret')]).toEqual([
      false,
      false,
      true,
    ]);
    expect(await other.readLast(keys[5].stream)).toMatchObject(keys[5]);
  });

  it('rejects appends that do not fit on the disk, and takes later ones', async () => {
    const store = openRemote(dataDir, 'ulimit -f 1000');
    await store.append('control', NO_STREAM, events(1));
    await expect(store.append('control', 0, events(3, `"${'x'.repeat(900_000)}"`))).rejects.toThrow(/disk/);
    expect(await store.append('control', 0, events(1))).toBe(true);
    expect(await store.read('control')).toHaveLength(2);
  });

  it('is copied consistently while another process writes', async () => {
    const [store, other] = [await open(), openRemote(dataDir)];
    await store.append(streamName(), NO_STREAM, events(2000, `"${'x'.repeat(2000)}"`));
    await other.append('control', NO_STREAM, events(2));
    const restored = folder();
    const copy = join(restored, 'events.db');
    let copied = false;
    const copying = backupSqliteStore(dataDir, copy).finally(() => (copied = true));
    for (let revision = 1; !copied; revision += 2) await other.append('control', revision, events(2));
    await copying;
    await expect(backupSqliteStore(dataDir, copy)).rejects.toThrow('EEXIST');
    await expect(backupSqliteStore(folder(), copy)).rejects.toThrow('There is no event store');
    expect(statSync(copy).mode & 0o777).toBe(0o600);
    const log = await (await fixtures.open({ dataDir: restored })).readLog(undefined, 100_000);
    expect(log.length).toBeGreaterThanOrEqual(2002);
    expect(log.length % 2).toBe(0);
    expect(ids(log)).toEqual(ids(await store.readLog(undefined, log.length)));
  });
});

describe('sharing', () => {
  it('gives followers that keep up the same objects, after the writer has its answer', async () => {
    const store = await open();
    const [one, other] = [follow(store), follow(store)];
    await store.append(streamName(), NO_STREAM, events(1));
    expect(one.seen).toEqual([]);
    await (await open()).append(streamName(), NO_STREAM, events(1));
    await Promise.all([one.reach(2), other.reach(2)]);
    one.seen.forEach((entry, index) => expect(entry).toBe(other.seen[index]));
  });

  it('waits for a held lock, and reads meanwhile', async () => {
    const store = await open();
    const holder = rawConnection().exec('BEGIN IMMEDIATE');
    const appends = [];
    for (let turn = 0; turn < 100; turn++, await nextTurn()) appends.push(store.append('control', turn - 1, events(1)));
    expect(await store.read('control')).toEqual([]);
    holder.exec('COMMIT');
    expect(await Promise.all(appends)).toEqual(Array(100).fill(true));
  });

  it('finds a commit whose writer died before telling anyone', async () => {
    const follower = follow(await open());
    await nextTurn();
    rawConnection().exec(`INSERT INTO events VALUES (1, 1, 0, 'control', 'unannounced', 'Happened', '{}')`);
    expect(ids(await follower.reach(1))).toEqual(['unannounced']);
  });

  it('loses no acknowledged append when processes start together, contend and are killed', async () => {
    const writers = Array.from({ length: 4 }, () => openRemote(dataDir));
    const store = await open();
    const follower = follow(store);
    const acknowledged = writers.map(() => []);
    const endings = writers.map(async (writer, index) => {
      for (;;) {
        const [pair, own] = [events(2), event()];
        const revision = (await writer.readLast('control'))?.revision ?? NO_STREAM;
        if (await writer.append('control', revision, pair)) acknowledged[index].push(...ids(pair));
        if (await writer.append(streamName(), NO_STREAM, [own])) acknowledged[index].push(own.id);
      }
    });
    const ended = Promise.allSettled(endings);
    for (const [index, writer] of writers.entries()) {
      const target = acknowledged[index].length + 50;
      await eventually(() => expect(acknowledged[index].length).toBeGreaterThan(target));
      await writer.kill();
    }
    await ended;
    await store.append(streamName(), NO_STREAM, events(1));
    const log = await store.readLog(undefined, 1_000_000);
    const stored = new Set(ids(log));
    expect(acknowledged.flat().filter((id) => !stored.has(id))).toEqual([]);
    expect((await store.read('control')).length % 2).toBe(0);
    expect(ids(await follower.reach(log.length))).toEqual(ids(log));
    expect(rawConnection().pragma('integrity_check', { simple: true })).toBe('ok');
  });
});
