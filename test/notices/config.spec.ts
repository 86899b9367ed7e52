import { parseConfig } from '@deedgate/config';
import { SERVICES } from '@deedgate/contracts';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deskConfig, SECRET } from '../support/desk-config';
import { startTestGate } from '../support/gate';
import { ROOT } from '../support/process';

const url = 'https://gate.example.com';
const oidc = { issuer: 'https://id.example.com', client_id: 'gate' };
const slack = { token: 'xoxb-1', signing_secret: 's', channel: 'C012' };
const read = (text, options) =>
  parseConfig(text, { fileName: 'deedgate.yaml', env: {}, services: SERVICES, ...options });
const parse = (more) => {
  const desk = deskConfig('http://127.0.0.1:1');
  return read(JSON.stringify({ ...desk, ...more, people: { ...desk.people, ...more.people } }, null, 1));
};

test.each([
  ['Add "url:"', { oidc }],
  ['Add "url:"', { notices: { slack } }],
  ['must be an https address', { url, oidc: { ...oidc, issuer: 'http://id.example.com' } }],
  ['must differ from client_id', { url, oidc: { ...oidc, audience: 'gate' } }],
  ['people.lead could vote again', { url, oidc: { ...oidc, groups: { support: ['support-lead'] } } }],
  ['kept for single sign-on', { people: { 'oidc:dana': {} } }],
  ['same slack_user', { people: { a: { slack_user: 'U1' }, b: { slack_user: 'U1' } } }],
  ['same oidc_id', { people: { a: { oidc_id: 'x' }, b: { oidc_id: 'x' } } }],
  ['must be a channel id', { url, notices: { slack: { ...slack, channel: '#approvals' } } }],
  ['needs "channel"', { url, notices: { slack: { ...slack, channel: undefined } } }],
  ['Did you mean "finance"', { url, notices: { slack: { ...slack, channels: { finanse: 'C013' } } } }],
])('a mistake is named: %s', (message, more) => expect(() => parse(more)).toThrow(message));

describe("the manual's examples", () => {
  const example = (page) => /```yaml\n([^]*?)```/.exec(readFileSync(join(ROOT, 'docs', page), 'utf8'))[1];
  const env = new Proxy(
    {},
    { get: () => SECRET, has: () => true, getOwnPropertyDescriptor: () => ({ configurable: true, value: SECRET }) },
  );

  test('load, and only review needs their secrets', () => {
    expect(Object.keys(read(example('notices.md'), { env }).notices)).toEqual(['slack', 'email', 'webhook']);
    expect(read(example('notices.md'), { services: ['intake'] }).notices).toEqual({});
    expect(read(example('sign-in.md'), { env }).oidc.client_secret).toBe(SECRET);
    expect(read(example('sign-in.md'), { services: ['intake'] }).oidc.audience).toBeDefined();
  });
});

test('without notices, nothing follows the log for them', async () => {
  const gate = await startTestGate((config) => (config.url = url));
  const names = gate.runtime.projections.all.map(({ projection }) => projection.name);
  await gate.close();
  expect(names.filter((name) => name.startsWith('notices'))).toEqual([]);
});
