import { randomInt } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unique } from '../support/callers';
import { startEventStoreStandIn } from '../support/eventstore';
import { eventually } from '../support/wait';
import { startEmbeddedProcess } from './embedded';
import { report, startTraffic } from './traffic';

jest.setTimeout(1_200_000);
let gate, store;
afterEach(async () => {
  await gate?.close();
  await store?.close();
  gate = store = undefined;
});

const underWay = (traffic, count = traffic.sent.length + 20) =>
  eventually(() => expect(traffic.sent.length).toBeGreaterThan(count), 120_000);
const isRefused = async () =>
  expect(await gate.submit('add_tag', { tag: unique() }, { wait: 0 })).toMatchObject({ http: 503 });

test('SIGKILL, over and over', async () => {
  gate = await startEmbeddedProcess();
  const traffic = startTraffic(gate, { callers: 20, pauseMs: 20 });
  for (let kills = 0; kills < 20; kills++) {
    await underWay(traffic, traffic.sent.length + randomInt(5, 60));
    await gate.member.restart();
  }
  report('20 kills, embedded', await traffic.finish());
});

test('the disk fills up, and is cleared', async () => {
  gate = await startEmbeddedProcess({ diskMb: 96 });
  const traffic = startTraffic(gate, { callers: 10, pauseMs: 50 });
  await underWay(traffic);
  const ballast = join(gate.dataDir(), 'ballast');
  expect(() => appendFileSync(ballast, Buffer.alloc(96 << 20))).toThrow('ENOSPC');
  await eventually(isRefused, 120_000);
  expect((await gate.get(undefined, '/health/ready')).http).toBe(503);
  await sleep(15_000);
  rmSync(ballast);
  await underWay(traffic);
  await gate.member.ready();
  report('Full disk', await traffic.finish());
});

test('the store cannot be reached for a while', async () => {
  store = await startEventStoreStandIn();
  gate = await startEmbeddedProcess({ env: { DEEDGATE_EVENTSTORE_URL: store.url } });
  const traffic = startTraffic(gate, { callers: 10, pauseMs: 50 });
  await underWay(traffic);
  store.setUnavailable(true);
  await Promise.all([isRefused(), sleep(15_000)]);
  store.setUnavailable(false);
  await underWay(traffic);
  report('Store unreachable', await traffic.finish());
});
