import { Problem } from '@deedgate/contracts';
import { kafkaConnection, kafkaSettings } from '@deedgate/kafka-client';
import { CompressionCodecs, CompressionTypes, ConfigResourceTypes, Partitioners } from 'kafkajs';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { kafka, startKafka } from '../support/kafka';
import { describeWith } from '../support/needs';
import { eventually } from '../support/wait';
import { latch, message, useApps } from './app';
import { busContract } from './bus-contract';

jest.setTimeout(120_000);

const ASSESS = 'assessments.requested';
const assess = (key, data?) => message(ASSESS, key, data);
const cloudEvent = (data) => JSON.stringify({ specversion: '1.0', id: '1', source: '/test', type: 'test', data });

/** In the order of their records, and each once, since a letter may be sent twice. */
const lettersTo = (app) =>
  [...new Map(app.payloads('audit').map((letter) => [letter.offset, letter])).values()].sort(
    (a, b) => a.offset - b.offset,
  );

/** A stand-in for snappy: a raw block that holds its input as one literal, which a broker can unpack. */
function snappy({ buffer }) {
  const length = [];
  for (let rest = buffer.length; rest > 0; rest >>= 7) length.push((rest & 127) | (rest > 127 ? 128 : 0));
  const literal = Buffer.from([61 << 2, (buffer.length - 1) & 255, (buffer.length - 1) >> 8]);
  return Buffer.concat([Buffer.from(length), literal, buffer]);
}

describeWith(kafka, 'the Kafka bus', () => {
  let broker, prefix;
  const env = () => ({
    DEEDGATE_KAFKA_BROKERS: broker.brokers,
    DEEDGATE_KAFKA_PREFIX: prefix,
    DEEDGATE_KAFKA_PARTITIONS: '2',
    DEEDGATE_KAFKA_SESSION_TIMEOUT: '6s',
  });
  const start = useApps(env);
  beforeAll(async () => void (broker = await startKafka({ own: true })), 300_000);
  afterAll(() => broker?.stop());
  beforeEach(() => void (prefix = `${randomUUID()}.`));

  /** Acts on the broker as an outsider would. */
  async function outside(use) {
    const { kafka: client, sever } = kafkaConnection(kafkaSettings(env()), 'outsider');
    try {
      return await use(client);
    } finally {
      sever();
    }
  }
  const asAdmin = (use) =>
    outside(async (client) => {
      const admin = client.admin();
      await admin.connect();
      return use(admin);
    });
  const send = (topic, messages, options = {}) =>
    outside(async (client) => {
      const producer = client.producer({ createPartitioner: Partitioners.DefaultPartitioner });
      await producer.connect();
      const inOnePartition = messages.map((record) => ({ partition: 0, ...record }));
      await producer.send({ topic: prefix + topic, messages: inOnePartition, ...options });
    });
  const committed = (group = 'policy', topic = ASSESS) =>
    asAdmin(async (admin) => {
      const [{ partitions }] = await admin.fetchOffsets({ groupId: prefix + group, topics: [prefix + topic] });
      return partitions.find(({ partition }) => partition === 0);
    });
  const untilCommitted = (offset) => eventually(async () => expect((await committed()).offset).toBe(offset));

  async function sendSnappy(messages) {
    const installed = CompressionCodecs[CompressionTypes.Snappy];
    CompressionCodecs[CompressionTypes.Snappy] = () => ({ ...installed(), compress: snappy });
    await send(ASSESS, messages, { compression: CompressionTypes.Snappy });
  }

  /** A replica that asks for the lease, and lists each one that it is granted. */
  async function candidate() {
    const app = await start({ services: [] });
    const leases = [];
    await app.bus.lead(async (lease) => void (leases.push(lease), await once(lease.signal, 'abort')));
    await app.untroubled();
    return { ...app, held: () => leases.find(({ signal }) => !signal.aborted) };
  }
  const leaseOf = (...replicas) =>
    eventually(() => {
      const held = replicas.map((replica) => replica.held()).filter(Boolean);
      expect(held).toHaveLength(1);
      return held[0];
    }, 60_000);

  describe('keeps the contract:', () => busContract(start));

  it('creates each topic once when six processes start together, and shares the work among replicas', async () => {
    const apps = await Promise.all(Array.from({ length: 6 }, () => start()));
    const { topics } = await asAdmin((admin) =>
      admin.fetchTopicMetadata({ topics: [prefix + ASSESS, `${prefix}relay-lease`] }),
    );
    expect(Object.fromEntries(topics.map(({ name, partitions }) => [name, partitions.length]))).toEqual({
      [prefix + ASSESS]: 2,
      [`${prefix}relay-lease`]: 1,
    });
    await apps[0].bus.publish(Array.from({ length: 50 }, (_, n) => assess(`k${n}`)));
    await eventually(() => expect(new Set(apps.flatMap((app) => app.payloads().map(({ key }) => key))).size).toBe(50));
    expect(apps.filter(({ calls }) => calls.length > 0).length).toBeGreaterThan(1);
  });

  it('writes structured CloudEvents, keyed by action', async () => {
    const { bus } = await start({ services: [] });
    const sent = message('actions.updated', 'act_1', { action_id: 'act_1', status: 'approved' });
    await bus.publish([sent]);
    const record = await outside(async (client) => {
      const { open, opened } = latch();
      const consumer = client.consumer({ groupId: `${prefix}reader`, maxWaitTimeInMs: 100, retry: { retries: 10 } });
      await consumer.connect();
      await consumer.subscribe({ topics: [`${prefix}actions.updated`], fromBeginning: true });
      await consumer.run({ eachMessage: async (each) => open(each.message) });
      return opened.finally(() => consumer.disconnect());
    });
    expect(String(record.key)).toBe('act_1');
    expect(String(record.headers['content-type'])).toMatch(/^application\/cloudevents\+json/);
    expect(JSON.parse(record.value)).toEqual({
      specversion: '1.0',
      id: sent.id,
      source: '/deedgate',
      type: 'deedgate.actions.updated',
      subject: 'act_1',
      time: sent.time,
      datacontenttype: 'application/json',
      data: sent.data,
    });
  });

  it("gives an outsider's record to its handler as untouched text", async () => {
    const app = await start({ services: ['intake'] });
    const texts = ['aaa.bbb.ccc\n', '{"n": 12345678901234567890}', '007'];
    await send(
      'actions.submitted',
      texts.map((value) => ({ key: 'k', value })),
    );
    const expected = texts.map((payload) => ({ by: 'intake', payload }));
    await eventually(() => expect(app.calls).toEqual(expected));
  });

  it('splits a publish that is too large for the broker, and works off more than it can hold at once', async () => {
    const app = await start();
    const padding = 'x'.repeat(400);
    await app.bus.publish(Array.from({ length: 6000 }, (_, n) => assess('one', { n, padding })));
    await eventually(() => expect(app.calls.length).toBe(6000));
    expect(app.payloads().every(({ n }, index) => n === index)).toBe(true);
    await expect(app.bus.publish([assess('big', { padding: 'x'.repeat(600_000) })])).rejects.toThrow(/is over/);
  });

  it('sends what cannot be used to dead letters, without its body, and goes on', async () => {
    const handle = ({ payload }) => {
      if (payload.refuse) throw new Problem(403, 'bad_signature', `quotes ${payload.refuse}`);
      z.strictObject({ key: z.string() }).parse(payload);
    };
    const app = await start({ services: ['policy', 'audit'], handle });
    const bad = [
      ['not_json', 'SECRET {'],
      ['not_json', Buffer.from([0, 255, 254])],
      ['not_a_cloud_event', '{"SECRET":1}'],
      ['not_a_cloud_event', 'null'],
      ['empty', ''],
      ['empty', null],
      ['too_large', 'SECRET'.repeat(150_000)],
      ['bad_signature', cloudEvent({ refuse: 'SECRET' })],
      ['invalid_data', cloudEvent({ SECRET: 1 })],
    ];
    await send('dead-letters', [{ value: 'not JSON either' }]);
    await send(
      ASSESS,
      [...bad.map(([, value]) => value), cloudEvent({ key: 'good' })].map((value) => ({ key: 'SECRET', value })),
    );
    await untilCommitted('10');
    await eventually(() => expect(lettersTo(app)).toHaveLength(bad.length));
    expect(lettersTo(app)).toEqual(
      bad.map(([reason], n) => ({ service: 'policy', topic: prefix + ASSESS, partition: 0, offset: `${n}`, reason })),
    );
    expect(app.payloads().at(-1)).toEqual({ key: 'good' });
    expect(JSON.stringify(app.logged)).not.toContain('SECRET');
  });

  it('reads any codec on its own topics, and passes over one that it lacks on others', async () => {
    const app = await start({ services: ['policy', 'audit'] });
    await sendSnappy([{ value: cloudEvent({ key: 'unpacked by the broker' }) }]);
    await untilCommitted('1');

    const resource = { type: ConfigResourceTypes.TOPIC, name: prefix + ASSESS };
    await asAdmin(async (admin) => {
      await admin.alterConfigs({ resources: [{ ...resource, configEntries: [] }] });
      await eventually(async () => {
        const { resources } = await admin.describeConfigs({
          resources: [{ ...resource, configNames: ['compression.type'] }],
        });
        expect(resources[0].configEntries[0].configValue).toBe('producer');
      });
    });
    await sendSnappy([{ value: cloudEvent({ key: 'a' }) }, { value: cloudEvent({ key: 'b' }) }]);
    await send(ASSESS, [{ value: cloudEvent({ key: 'gzip' }) }], { compression: CompressionTypes.GZIP });
    await untilCommitted('4');
    expect(app.payloads()).toEqual([{ key: 'unpacked by the broker' }, { key: 'gzip' }]);
    await eventually(() =>
      expect(lettersTo(app).map(({ offset, reason }) => `${offset} ${reason}`)).toEqual([
        '1 unreadable_compression',
        '2 unreadable_compression',
      ]),
    );
  });

  it('tries a failed message again, commits nothing past it, and holds up only its key', async () => {
    const errors = [new TypeError('a bug'), new Problem(503, 'store_down', 'The store is down'), new Error('down')];
    let failures = 0;
    const handle = ({ payload }) => {
      if (payload.name === 'failing') throw errors[failures++ % errors.length];
    };
    const first = await start({ handle });
    const records = { before: 'a', failing: 'b', behind: 'b', beside: 'c' };
    await send(
      ASSESS,
      Object.entries(records).map(([name, key]) => ({ key, value: cloudEvent({ name }) })),
    );
    await eventually(() => expect(failures).toBeGreaterThan(errors.length));
    await first.close();
    const names = (app) => app.payloads().map(({ name }) => name);
    expect(new Set(names(first))).toEqual(new Set(['before', 'failing', 'beside']));
    expect((await committed()).offset).toBe('1');

    const second = await start();
    await untilCommitted('4');
    expect(names(second).filter((name) => name !== 'beside')).toEqual(['failing', 'behind']);
  });

  it('keeps its place in the group while handlers outlast the session timeout, also with a full backlog', async () => {
    const { open, opened } = latch();
    const app = await start({ handle: () => opened });
    await app.bus.publish(Array.from({ length: 5000 }, (_, n) => assess(`k${n}`)));
    await eventually(() => expect(app.calls.length).toBe(256));
    // The passing of this time is what is tested.
    await sleep(7000);
    const seen = { handlers: app.calls.length, trouble: app.bus.trouble(), offset: Number((await committed()).offset) };
    open();
    expect(seen).toMatchObject({ handlers: 256, trouble: undefined });
    expect(seen.offset).toBeLessThanOrEqual(0);
    await eventually(() => expect(new Set(app.payloads().map(({ key }) => key)).size).toBe(5000));
  });

  it('arms no timers for a connection that is idle', () =>
    asAdmin(async (admin) => {
      await admin.describeCluster();
      const timers = jest.spyOn(globalThis, 'setTimeout');
      await sleep(200);
      const armed = timers.mock.calls.filter(([, delay]) => delay <= 0).length;
      timers.mockRestore();
      expect(armed).toBe(0);
    }));

  it('gives the lease to one replica, and hands it over with its position', async () => {
    const first = await candidate();
    const lease = await leaseOf(first);
    expect(lease.from).toBe('start');
    lease.save('10', 'event-10');
    await eventually(async () => expect((await committed('relay-lease', 'relay-lease')).metadata).toContain('10'));

    const second = await candidate();
    const next = await leaseOf(first, second);
    expect(lease.signal.aborted).toBe(true);
    expect(next.from).toEqual({ position: '10', eventId: 'event-10' });

    const [holder, other] = first.held() ? [first, second] : [second, first];
    next.save('20', 'event-20');
    await holder.close();
    expect((await leaseOf(other)).from).toEqual({ position: '20', eventId: 'event-20' });
  });

  it('starts failed work again from its last save', async () => {
    const { bus } = await start({ services: [] });
    const froms = [];
    await bus.lead(async ({ from, save }) => {
      if (froms.push(from) > 1) return;
      save('5', 'event-5');
      throw new Error('the store is down');
    });
    await eventually(() => expect(froms).toEqual(['start', { position: '5', eventId: 'event-5' }]));
  });

  it('makes a deleted topic again, and reads it from its start', async () => {
    const app = await start();
    await app.bus.publish([assess('k', { n: 1 }), assess('k', { n: 2 })]);
    await eventually(() => expect(app.calls).toHaveLength(2));
    await asAdmin((admin) => admin.deleteTopics({ topics: [prefix + ASSESS] }));
    await eventually(() => expect(app.logged.filter(({ msg }) => msg === 'Created Kafka topics')).toHaveLength(2));
    await eventually(() => app.bus.publish([assess('k', { n: 3 })]));
    await eventually(() => expect(app.payloads()).toContainEqual({ n: 3 }), 60_000);
    await app.untroubled();
  });

  it('tells of an outage, loses nothing in it, and heals, also when it starts in one', async () => {
    const consumer = await start();
    const relay = await candidate();
    const lease = await leaseOf(relay);
    lease.save('7', 'event-7');
    await eventually(async () => expect((await committed('relay-lease', 'relay-lease')).metadata).toContain('7'));
    await relay.bus.publish([message('actions.updated', 'before')]);

    await broker.kill();
    await eventually(() => expect(consumer.bus.trouble()).toMatch(/unreachable/));
    await eventually(() => expect(lease.signal.aborted).toBe(true));
    await expect(relay.bus.publish([assess('during')])).rejects.toThrow();
    const late = await start({ services: ['review'], ready: false });
    expect(late.bus.trouble()).toMatch(/Kafka/);
    const closedInOutage = await start({ ready: false });
    await closedInOutage.close();

    await broker.restart();
    await Promise.all([consumer, relay, late].map((app) => app.untroubled()));
    expect((await leaseOf(relay)).from).toEqual({ position: '7', eventId: 'event-7' });
    await eventually(() => relay.bus.publish([assess('after')]));
    await eventually(() => expect(consumer.payloads()).toContainEqual({ key: 'after' }));
    await eventually(() => expect(late.payloads('review')).toEqual([{ key: 'before' }]));
  });
});
