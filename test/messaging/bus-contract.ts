import { once } from 'node:events';
import { eventually } from '../support/wait';
import { latch, message } from './app';

const assess = (key, data?) => message('assessments.requested', key, data);

/** Kafka's client sends a whole batch again if one partition refuses it, so only a lone message is sure to come once. */
async function publishSingly(bus, messages) {
  for (const each of messages) await bus.publish([each]);
}

/** What the services rely on, whichever bus they are given. */
export function busContract(start) {
  it('gives each service of one app its own handlers only, once each', async () => {
    const app = await start({ services: ['policy', 'review', 'execution'] });
    await publishSingly(app.bus, [
      message('effects.requested', 'unheard'),
      assess('a'),
      message('actions.updated', 'b'),
    ]);
    await eventually(() => expect(app.calls).toHaveLength(3));
    await app.close();
    expect(app.calls.map(({ by, payload }) => `${by} ${payload.key}`).sort()).toEqual([
      'execution b',
      'policy a',
      'review b',
    ]);
  });

  it('delivers the data unchanged', async () => {
    const app = await start();
    const data = { text: 'naïve 🙂', digits: '007', nested: { list: [1, null, true] } };
    await app.bus.publish([assess('{"a":1}', data)]);
    await eventually(() => expect(app.calls).toEqual([{ by: 'policy', payload: data }]));
  });

  it('first delivers the messages of one key in order', async () => {
    const app = await start();
    const sent = Array.from({ length: 300 }, (_, n) => ({ key: `k${n % 7}`, n }));
    await app.bus.publish(sent.map((data) => assess(data.key, data)));
    const firstArrivals = () => [...new Map(app.payloads().map((data) => [data.n, data])).values()];
    await eventually(() => expect(firstArrivals()).toHaveLength(sent.length));
    const byKey = (list) => list.toSorted((a, b) => a.key.localeCompare(b.key));
    expect(byKey(firstArrivals())).toEqual(byKey(sent));
  });

  it('runs handlers side by side, and closes only once they have ended', async () => {
    const { open, opened } = latch();
    let ended = 0;
    const app = await start({ handle: () => opened.then(() => ended++) });
    await publishSingly(
      app.bus,
      Array.from({ length: 20 }, (_, n) => assess(`k${n}`)),
    );
    await eventually(() => expect(app.calls).toHaveLength(20));
    const endedAtClose = app.bus.close().then(() => ended);
    setImmediate(open);
    expect(await endedAtClose).toBe(20);
    expect(app.bus.trouble()).toMatch(/closed/);
    await expect(app.bus.publish([assess('late')])).rejects.toThrow(/closed/);
  });

  it("logs a handler's own error and goes on", async () => {
    const app = await start({
      handle: () => {
        if (app.calls.length === 1) throw new TypeError('the store is down');
      },
    });
    await app.bus.publish([assess('a')]);
    await eventually(() => expect(app.logged.map(({ err }) => err?.message)).toContain('the store is down'));
    await app.bus.publish([assess('b')]);
    await eventually(() => expect(app.payloads()).toContainEqual({ key: 'b' }));
  });

  it('grants the lease, starts failed work again, and ends it on closing', async () => {
    const { bus } = await start({ services: [] });
    const steps = [];
    await bus.lead(async ({ signal }) => {
      if (steps.push('started') === 1) throw new Error('the store is down');
      await once(signal, 'abort');
      await new Promise(setImmediate);
      steps.push('ended');
    });
    await eventually(() => expect(steps).toHaveLength(2));
    await bus.close();
    expect(steps).toEqual(['started', 'started', 'ended']);
  });
}
