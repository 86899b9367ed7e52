import { setImmediate as nextTurn } from 'node:timers/promises';
import { NO_STREAM } from '@deedgate/event-store';
import { event, events, ids, streamName } from './fixtures';

/**
 * What every event store must do. `connect` gives a writer and a reader of one store, which may be the same object.
 * The store may hold earlier events, but nothing else may write to it meanwhile.
 */
export function eventStoreContract({ follow }, connect) {
  let writer, reader, start, stream;
  beforeEach(async () => {
    [writer, reader = writer] = await connect();
    start = await reader.head();
    stream = streamName();
  });

  describe('streams', () => {
    it('reads what was appended, from any revision', async () => {
      const [a, b, c] = events(3);
      expect(await reader.read(stream)).toEqual([]);
      expect(await reader.readLast(stream)).toBeUndefined();
      expect(await writer.append(stream, NO_STREAM, [a, b])).toBe(true);
      expect(await writer.append(stream, 1, [c])).toBe(true);
      const stored = [a, b, c].map((written, revision) => ({ ...written, stream, revision }));
      expect(await reader.read(stream)).toEqual(stored);
      expect(await reader.read(stream, 2)).toEqual([stored[2]]);
      expect(await reader.read(stream, 3)).toEqual([]);
      expect(await reader.readLast(stream)).toEqual(stored[2]);
    });

    it('keeps the exact bytes', async () => {
      const bodies = [
        '{"b":1.0, "2":1e3,"a":"\\u00e9\\u0000"}',
        '{"é":"😀\u2028"}',
        '12345678901234567890',
        `"${'x'.repeat(900_000)}"`,
      ];
      await writer.append(
        stream,
        NO_STREAM,
        bodies.map((body) => event(body)),
      );
      for (const found of [
        await reader.read(stream),
        await reader.readLog(start, 10),
        await follow(reader, start).reach(4),
      ]) {
        expect(found.map(({ body }) => body)).toEqual(bodies);
      }
    });

    it('refuses any revision but the current one', async () => {
      expect(await writer.append(stream, 0, events(1))).toBe(false);
      await writer.append(stream, NO_STREAM, events(2));
      for (const wrong of [NO_STREAM, 0, 2]) expect(await reader.append(stream, wrong, events(1))).toBe(false);
      expect(await reader.read(stream)).toHaveLength(2);
    });

    it('makes an append that follows another only if that one has landed', async () => {
      const other = streamName();
      const [a, b, c] = events(3);
      const first = writer.append(stream, NO_STREAM, [a]);
      const second = writer.append(other, NO_STREAM, [b], first);
      const conflict = writer.append(other, NO_STREAM, events(1), second);
      const behind = writer.append(stream, 0, events(1), conflict);
      const apart = writer.append(other, 0, [c], second);
      const late = writer.append(stream, 0, events(1), conflict);
      expect(await Promise.all([first, second, conflict, behind, apart, late])).toEqual([
        true,
        true,
        false,
        false,
        true,
        false,
      ]);
      await expect(writer.append(stream, 0, events(1), Promise.reject(new Error('Down')))).rejects.toThrow('Down');
      expect(ids(await reader.readLog(start, 10))).toEqual(ids([a, b, c]));
    });

    it('recognises an append that has landed, but not one that only overlaps it', async () => {
      const [a, b, c] = events(3);
      await writer.append(stream, NO_STREAM, [a, b]);
      await writer.append(stream, 1, [c]);
      expect(await reader.append(stream, NO_STREAM, [a, b])).toBe(true);
      expect(await reader.append(stream, 1, [c])).toBe(true);
      expect(await reader.append(stream, NO_STREAM, [a, event()])).toBe(false);
      expect(await reader.append(stream, 1, [c, event()])).toBe(false);
      expect(await reader.append(stream, 0, [a])).toBe(false);
      expect(ids(await reader.read(stream))).toEqual(ids([a, b, c]));
    });

    it('lets one of many racing appends win, and fails no bystander', async () => {
      const racers = events(10);
      const [bystander, ...won] = await Promise.all([
        writer.append(streamName(), NO_STREAM, events(1)),
        ...racers.map((racer, index) => [writer, reader][index % 2].append(stream, NO_STREAM, [racer])),
      ]);
      expect(bystander).toBe(true);
      expect(won.filter(Boolean)).toHaveLength(1);
      expect(ids(await reader.read(stream))).toEqual([racers[won.indexOf(true)].id]);
    });

    it('shows each side the latest append of the other', async () => {
      for (let revision = 0; revision < 10; revision++) {
        const [one, other] = revision % 2 ? [writer, reader] : [reader, writer];
        expect(await other.read(stream, revision)).toEqual([]);
        expect(await one.append(stream, revision - 1, events(1))).toBe(true);
        expect(await other.read(stream, revision)).toHaveLength(1);
      }
    });

    it('reads a long stream whole', async () => {
      const many = events(1100);
      await writer.append(stream, NO_STREAM, many);
      expect(ids(await reader.read(stream))).toEqual(ids(many));
      expect(ids(await reader.readLog(start, 5000))).toEqual(ids(many));
    });
  });

  describe('the log', () => {
    it('is in commit order, in pages, without key streams', async () => {
      const written = events(12);
      for (const one of written) {
        await writer.append(streamName('run'), NO_STREAM, [one]);
        await writer.append(streamName('key'), NO_STREAM, events(1));
      }
      const log = await reader.readLog(start, 100);
      const positions = log.map(({ position }) => position);
      expect(ids(log)).toEqual(ids(written));
      expect([...new Set(positions)].sort()).toEqual(positions);
      expect(await reader.readLog(positions[1], 9)).toEqual(log.slice(2, 11));
      expect(await reader.readLog(positions[11], 9)).toEqual([]);
      expect(await reader.entryAt(positions[4])).toEqual(log[4]);
      expect(await reader.head()).toBe(positions[11]);
    });

    it('finds its head behind many key events', async () => {
      await writer.append(stream, NO_STREAM, events(1));
      await Promise.all(events(50).map((key) => writer.append(streamName('key'), NO_STREAM, [key])));
      expect(await reader.entryAt(await reader.head())).toMatchObject({ stream });
    });

    it('has no entry past its end, or at a position of another kind of store', async () => {
      await writer.append(stream, NO_STREAM, events(1));
      const farAway = (await reader.head()).replace(/\b0000/g, '0001');
      expect(await reader.entryAt(farAway)).toBeUndefined();
      expect(await reader.entryAt('7')).toBeUndefined();
      await expect(reader.readLog('7', 1)).rejects.toThrow('is not a position');
      await expect(reader.follow('7', () => {}, new AbortController().signal)).rejects.toThrow('is not a position');
    });
  });

  describe('following', () => {
    it('gives old and new entries once and in order, wherever a follower starts', async () => {
      const followers = [follow(reader, start)];
      const skipped = [0];
      for (let round = 0; round < 20; round++) {
        await Promise.all([
          writer.append(streamName(), NO_STREAM, events(3)),
          writer.append(streamName('key'), NO_STREAM, events(1)),
          reader.append(streamName(), NO_STREAM, events(2)),
        ]);
        if (round % 5) continue;
        followers.push(
          follow(reader, start, nextTurn),
          follow(reader, (await reader.readLog(start, 100)).at(-2).position),
        );
        skipped.push(0, round * 5 + 4);
      }
      const log = await reader.readLog(start, 200);
      for (const [index, { reach }] of followers.entries())
        expect(await reach(100 - skipped[index])).toEqual(log.slice(skipped[index]));
    });

    it('lets a stalled follower fall far behind, and holds up nobody', async () => {
      let release;
      const stall = new Promise((resolve) => (release = resolve));
      const batches = [];
      const slow = follow(reader, start, (batch) => (batches.push(batch), stall));
      const quick = follow(reader, start);
      try {
        await writer.append(stream, NO_STREAM, events(1500));
        for (let count = 0; count < 16; count++)
          await writer.append(streamName(), NO_STREAM, events(1, `"${'x'.repeat(400_000)}"`));
        await quick.reach(1516);
        await slow.reach(1);
        expect(batches).toHaveLength(1);
      } finally {
        release();
      }
      expect(ids(await slow.reach(1516))).toEqual(ids(quick.seen));
      for (const batch of batches) {
        expect(batch.length).toBeLessThanOrEqual(1000);
        expect(batch.reduce((size, { body }) => size + body.length, 0)).toBeLessThan(5_000_000);
      }
    });

    it('rejects when the handler does', async () => {
      await writer.append(stream, NO_STREAM, events(1));
      const failing = reader.follow(
        start,
        () => Promise.reject(new Error('projection broke')),
        new AbortController().signal,
      );
      await expect(failing).rejects.toThrow('projection broke');
    });

    it('ends on an abort, and when the store closes', async () => {
      await writer.append(stream, NO_STREAM, events(1));
      const [aborted, closed] = [follow(reader, start), follow(reader, start)];
      await aborted.reach(1);
      aborted.stop();
      await aborted.done;
      await writer.append(stream, 0, events(1));
      await closed.reach(2);
      await reader.close();
      await closed.done;
      expect(aborted.seen).toHaveLength(1);
      await expect(reader.append(stream, 1, events(1))).rejects.toThrow();
    });
  });

  describe('key streams', () => {
    it('are deleted, also twice or when missing, and their names used again', async () => {
      const key = streamName('key');
      const [first, second] = events(2);
      await writer.deleteKeyStream(key);
      await reader.append(key, NO_STREAM, [first]);
      await writer.deleteKeyStream(key);
      await writer.deleteKeyStream(key);
      expect(await reader.readLast(key)).toBeUndefined();
      expect(await reader.read(key)).toEqual([]);
      expect(await reader.append(key, NO_STREAM, [second])).toBe(true);
      expect(await writer.append(key, NO_STREAM, [second])).toBe(true);
      expect(await writer.append(key, NO_STREAM, events(1))).toBe(false);
      expect(await writer.readLast(key)).toMatchObject(second);
      expect(await reader.head()).toBe(start);
    });

    it('are the only ones that can be deleted', async () => {
      await writer.append(stream, NO_STREAM, events(1));
      await expect(writer.deleteKeyStream(stream)).rejects.toThrow('Only key streams');
      expect(await reader.read(stream)).toHaveLength(1);
    });
  });
}
