import { allRoutes, SERVICES } from '@deedgate/contracts';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { caddy, compose, PASSWORDS, proxyFor } from '../support/cluster';
import { composeServices } from '../support/cluster/compose';
import { describeWith } from '../support/needs';
import { freePort } from '../support/process';
import { eventually } from '../support/wait';

describe('docker-compose.yml', () => {
  const where = (holds) => Object.keys(compose).filter((name) => holds(compose[name]));

  test('publishes only the proxy, and pins its images', () => {
    expect(where(({ ports }) => ports)).toEqual(['proxy']);
    expect(where(({ image }) => image && !/:\d+\.\d+\.\d+/.test(image))).toEqual([]);
  });

  test.each(Object.keys(PASSWORDS))('has no default for %s', (name) => {
    expect(() => composeServices({ ...PASSWORDS, [name]: undefined })).toThrow(name);
  });

  test('gives each secret only to those who need it', () => {
    const given = (text) => where((service) => JSON.stringify(service).includes(text));
    expect(given('connectors.env')).toEqual(['execution']);
    expect(given('callers.env')).toEqual(['intake', 'review', 'audit']);
    expect(given(PASSWORDS.EVENTSTORE_ADMIN_PASSWORD).filter((name) => SERVICES.includes(name))).toEqual([]);
  });
});

describeWith(caddy, 'the proxy', () => {
  const folder = mkdtempSync(join(tmpdir(), 'deedgate-proxy-'));
  const standIns = { intake: [], review: [], audit: [] };
  let proxy, held;

  beforeAll(async () => {
    for (const name of ['intake', 'intake', 'review', 'audit']) {
      const server = createServer((request, response) => {
        // A POST on a kept connection that has just died is rightly answered 503, and not sent again.
        response.setHeader('connection', 'close');
        if (request.url.endsWith('?hold')) held = response;
        else response.end(name);
      });
      await once(server.listen(await freePort(), '127.0.0.1'), 'listening');
      standIns[name].push(server);
    }
    const urlsOf = (servers) => servers.map((server) => `http://127.0.0.1:${server.address().port}`);
    const upstreams = Object.fromEntries(Object.entries(standIns).map(([name, servers]) => [name, urlsOf(servers)]));
    proxy = proxyFor(upstreams, await freePort(), folder);
    await proxy.start();
  });
  afterAll(async () => {
    await proxy?.kill();
    for (const server of Object.values(standIns).flat()) server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });
  const answer = async (method, path) => (await fetch(proxy.url + path, { method })).text();

  test('sends each route to its service, and keeps metrics inside', async () => {
    for (const { method, path, service } of Object.values(allRoutes)) {
      const expected = path === '/metrics' ? '' : service.replace('every', 'review');
      // A run's id may hold any character.
      expect([method, path, await answer(method, path.replace(':id', 'a%2Fb'))]).toEqual([method, path, expected]);
    }
  });

  test('passes a stream on as it comes', async () => {
    const reply = fetch(`${proxy.url}/v1/audit/export?hold`);
    await eventually(() => held.write('first\n'));
    const reader = (await reply).body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toBe('first\n');
    held.end();
    expect((await reader.read()).done).toBe(true);
  });

  test('goes round a replica that is down, and answers 503 when all are', async () => {
    const stop = (server) => once(server.close().closeAllConnections() ?? server, 'close');
    await stop(standIns.intake[0]);
    for (let count = 0; count < 8; count++) expect(await answer('POST', '/v1/actions')).toBe('intake');

    await stop(standIns.audit[0]);
    const response = await fetch(`${proxy.url}/v1/audit/actions`);
    expect([response.status, await response.json()]).toMatchObject([503, { code: 'unavailable' }]);
  });
});
