import { GITHUB_TOKEN, PERSONAL_REPO, REPO, startGithub } from '../support/providers/github';
import { closingAfterEach } from '../support/providers/harness';
import { openWithPresets } from './preset-runner';

const keep = closingAfterEach();
const issue = { repo: REPO, number: 1 };
const grant = { repo: REPO, username: 'Ana', role: 'write' };

async function open() {
  const github = await keep(startGithub());
  return { github, ...(await keep(openWithPresets({ type: 'github', url: github.url, token: GITHUB_TOKEN }))) };
}

test('an issue is reopened, and undo closes it for the earlier reason', async () => {
  const { github, tools, prepare, send } = await open();
  await send('update_ticket_status', { ...issue, status: 'closed', reason: 'not_planned' });
  const reopen = await prepare('update_ticket_status', { ...issue, status: 'open' });
  expect(reopen).toMatchObject({ resource: 'github:acme/widgets#1', before: { title: 'It broke', status: 'closed' } });
  expect(tools.get_github_issue.untrusted).toBe(true);
  expect(await reopen.verified()).toBe(false);
  const { result } = await reopen.run();
  expect(result).toEqual({ number: 1, status: 'open', reason: null, url: expect.any(String) });
  expect(await reopen.verified()).toBe(true);

  const undo = await reopen.undo();
  await undo.run();
  expect(await github.api('GET', `/repos/${REPO}/issues/1`)).toMatchObject({
    state: 'closed',
    state_reason: 'not_planned',
  });
  expect(await (await undo.undo()).run()).toMatchObject({ result: { status: 'open' } });
});

test('a missing issue, a pull request and a path in place of a name are refused', async () => {
  const { github, check, send } = await open();
  expect(await send('get_github_issue', { ...issue, number: 9 })).toMatchObject({
    kind: 'refused',
    result: { status: 404 },
  });
  github.failNext(200, { number: 1, pull_request: {} });
  expect(await send('get_github_issue', issue)).toEqual({
    kind: 'refused',
    error: expect.stringContaining('pull request'),
  });
  for (const repo of ['acme/..', 'acme/widgets/../other', 'acme/a?b']) {
    expect(check('get_github_issue', { ...issue, repo })).toEqual(expect.any(String));
    expect(await send('get_github_issue', { ...issue, repo })).toMatchObject({ kind: 'refused' });
  }
  expect(github.requests).toHaveLength(2);
});

test('an invitation is not access, and undo cancels it', async () => {
  const { github, prepare } = await open();
  const access = await prepare('grant_access', grant);
  expect(access.resource).toBe('github:acme/widgets@ana');
  expect(await access.verified()).toBe(false);
  expect((await access.run()).result).toEqual({
    state: 'invited',
    granted: 'write',
    note: expect.stringContaining('not access'),
  });
  expect(await access.verified()).toBe(true);
  await (await access.undo()).run();
  expect([github.access.invitations.size, github.access.direct.size]).toEqual([0, 0]);
});

test('accepting leaves the watched state as it was, and undo then removes the person', async () => {
  const { github, prepare } = await open();
  const access = await prepare('grant_access', grant);
  await access.run();
  const watched = await access.watched();
  github.access.accept('ana');
  expect(await access.watched()).toEqual(watched);
  await (await access.undo()).run();
  expect(github.access.direct.size).toBe(0);
});

test('undo restores the prior role, found past the first page', async () => {
  const { github, prepare } = await open();
  for (let i = 0; i < 150; i++) github.access.direct.set(`user${i}`, 'write');
  github.access.direct.set('ana', 'read');
  const access = await prepare('grant_access', { ...grant, role: 'admin' });
  expect((await access.run()).result).toEqual({ state: 'collaborator', granted: 'admin' });
  expect(github.access.direct.get('ana')).toBe('admin');
  await (await access.undo()).run();
  expect(github.access.direct.get('ana')).toBe('read');
});

test('undo leaves a team’s member with the team’s role alone', async () => {
  const { github, prepare } = await open();
  github.access.teams.set('ana', 'triage');
  const access = await prepare('grant_access', grant);
  expect(access.before).toEqual({ state: 'none', granted: 'none', effective_role: 'triage' });
  await access.run();
  await (await access.undo()).run();
  expect(github.access.direct.size).toBe(0);
});

test('an earlier invitation is changed, and changed back', async () => {
  const { github, prepare, send } = await open();
  await send('grant_access', { ...grant, role: 'read' });
  const access = await prepare('grant_access', grant);
  await access.run();
  expect([...github.access.invitations.values()]).toMatchObject([{ permissions: 'write' }]);
  await (await access.undo()).run();
  expect([...github.access.invitations.values()]).toMatchObject([{ permissions: 'read' }]);
});

test('"read" on a personal repository is refused, as it would give more', async () => {
  const { github, send } = await open();
  const outcome = await send('grant_access', { ...grant, repo: PERSONAL_REPO, role: 'read' });
  expect(outcome).toEqual({ kind: 'refused', error: expect.stringContaining('belongs to a person') });
  expect(github.writes()).toEqual([]);
});

test.each([
  [403, { message: 'You have exceeded a secondary rate limit' }, {}, { kind: 'not_sent', retryAfterMs: 60_000 }],
  [403, {}, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' }, { kind: 'not_sent', retryAfterMs: 0 }],
  [403, { message: `Bad ${GITHUB_TOKEN}` }, {}, { kind: 'refused', error: 'GitHub: HTTP 403 Bad [secret]' }],
  [307, {}, { location: '/repositories/1/issues/1' }, { kind: 'refused' }],
  [200, 'not an issue', {}, { kind: 'ambiguous' }],
])('HTTP %d %j %j is %j', async (status, body, headers, outcome) => {
  const { github, send } = await open();
  github.failNext(status, body, headers);
  expect(await send('update_ticket_status', { ...issue, status: 'closed' })).toMatchObject(outcome);
  expect(github.requests).toHaveLength(1);
});

test('a failure of the reads before a grant leaves no doubt', async () => {
  const { github, send } = await open();
  github.failNext(500, {});
  expect(await send('grant_access', grant)).toMatchObject({ kind: 'not_sent' });
});
