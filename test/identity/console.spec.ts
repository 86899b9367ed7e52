import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tokenOf } from '../support/desk-config';
import { useGate } from '../support/gate';
import { browserAt } from './browser';

const folder = mkdtempSync(join(tmpdir(), 'deedgate-console-'));
const gate = useGate(undefined, { env: { DEEDGATE_CONSOLE_DIR: folder } });
afterAll(() => rmSync(folder, { recursive: true }));

test('says so while the console is not built, and then serves it under a strict policy', async () => {
  const missing = await fetch(gate.url);
  expect([missing.status, await missing.text()]).toEqual([503, expect.stringContaining('npm run build')]);

  mkdirSync(join(folder, 'assets'));
  writeFileSync(join(folder, 'index.html'), '<title>Console</title>');
  writeFileSync(join(folder, 'assets', 'main-1.js'), 'export {};');
  const page = await fetch(gate.url);
  expect(await page.text()).toBe('<title>Console</title>');
  expect(Object.fromEntries(page.headers)).toMatchObject({
    'content-type': 'text/html; charset=utf-8',
    'cache-control': 'no-cache',
    'content-security-policy': expect.stringMatching(
      /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'$/,
    ),
    'x-content-type-options': 'nosniff',
  });
  const script = await fetch(`${gate.url}/assets/main-1.js`);
  expect(await script.text()).toBe('export {};');
  expect(script.headers.get('content-type')).toContain('javascript');
  expect(script.headers.get('cache-control')).toContain('immutable');
  for (const name of ['gone.js', '..%2Findex.html', '%00'])
    expect((await gate.get(undefined, `/assets/${name}`)).http).toBe(404);
});

test('a personal token signs in', async () => {
  const browser = browserAt(gate);
  await browser.post('/auth/token', { token: tokenOf('lead') });
  expect(await browser.me()).toMatchObject({ id: 'lead' });
});
