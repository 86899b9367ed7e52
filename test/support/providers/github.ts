import { sendJson, serve } from './harness';

export const GITHUB_TOKEN = 'ghp_test0123456789';
export const REPO = 'acme/widgets';
export const PERSONAL_REPO = 'admin/notes';

const ROLES = ['read', 'triage', 'write', 'maintain', 'admin'];
const PERMISSIONS = ['pull', 'triage', 'push', 'maintain', 'admin'];

/**
 * A stand-in for access to one repository, from GitHub's OpenAPI description, since `emulate` has no invitations or
 * teams. `teams` holds the roles that members have through the organisation; anyone else is invited.
 */
function accessStandIn() {
  const [direct, teams, invitations] = [new Map(), new Map(), new Map()];
  let lastId = 0;
  const roleOf = (login) => ROLES.findLast((role) => [direct.get(login), teams.get(login)].includes(role)) ?? '';
  const invitationOf = (login) => [...invitations.values()].find(({ invitee }) => invitee.login === login);

  function add(login, { permission = 'push' }) {
    const role = ROLES[PERMISSIONS.indexOf(permission)];
    if (!role) return [422, { message: 'Validation Failed' }];
    if (roleOf(login)) return direct.set(login, role) && [204];
    if (!invitationOf(login)) invitations.set(++lastId, { id: lastId, invitee: { login }, permissions: role });
    return [201, invitationOf(login)];
  }

  function answer(method, [kind, name], body) {
    const login = name?.toLowerCase();
    if (kind === 'invitations') {
      const invitation = invitations.get(Number(name));
      if (!name) return [200, [...invitations.values()]];
      if (!invitation) return [404, { message: 'Not Found' }];
      return method === 'PATCH' ? [200, Object.assign(invitation, body)] : invitations.delete(invitation.id) && [204];
    }
    if (!name) return [200, [...direct.keys()].map((each) => ({ login: each, role_name: roleOf(each) }))];
    if (method === 'GET') return [200, { role_name: roleOf(login) }];
    if (method === 'PUT') return add(login, body);
    direct.delete(login);
    return [204];
  }

  function accept(login) {
    const { id, permissions } = invitationOf(login);
    invitations.delete(id);
    direct.set(login, permissions);
  }
  return { direct, teams, invitations, accept, answer };
}

function sendPage(response, items, url) {
  const [size, page] = [Number(url.searchParams.get('per_page') ?? 30), Number(url.searchParams.get('page') ?? 1)];
  url.searchParams.set('page', String(page + 1));
  const more = page * size < items.length ? { link: `<${url}>; rel="next"` } : {};
  sendJson(response, 200, items.slice((page - 1) * size, page * size), more);
}

/** The `emulate` package's GitHub, with issue 1 open in REPO. `failNext` sets the reply to the next request. */
export async function startGithub() {
  const { createEmulator } = await nativeImport('emulate');
  const repos = [REPO, PERSONAL_REPO].map((full) => ({ owner: full.split('/')[0], name: full.split('/')[1] }));
  const github = { orgs: [{ login: 'acme', members: [{ login: 'admin', role: 'admin' }] }], repos };
  const seed = { tokens: { [GITHUB_TOKEN]: { login: 'admin', scopes: ['repo'] } }, github };
  const emulator = await createEmulator({ service: 'github', port: 0, seed });
  async function forward(method, path, body, authorization = `token ${GITHUB_TOKEN}`) {
    const headers = { authorization, 'content-type': 'application/json' };
    const reply = await fetch(`${emulator.url}${path}`, { method, headers, body: body || undefined });
    return [reply.status, await reply.json()];
  }
  const api = async (method, path, body) => (await forward(method, path, JSON.stringify(body)))[1];
  await api('POST', `/repos/${REPO}/issues`, { title: 'It broke', body: 'Please fix.' });

  const access = accessStandIn();
  const failures = [];
  const front = await serve(async ({ method, url: path, headers, body }, response) => {
    if (failures.length) return sendJson(response, ...failures.shift());
    const url = new URL(path, front.url);
    const rest = url.pathname.split('/').slice(4);
    const [status, reply] = ['collaborators', 'invitations'].includes(rest[0])
      ? access.answer(method, rest, body && JSON.parse(body))
      : await forward(method, path, body, headers.authorization);
    if (Array.isArray(reply)) sendPage(response, reply, url);
    else sendJson(response, status, reply);
  });
  return {
    ...front,
    api,
    access,
    writes: () => front.requests.filter(({ method }) => method !== 'GET'),
    failNext: (status, body, headers) => failures.push([status, body, headers]),
    close: () => Promise.all([front.close(), emulator.close()]),
  };
}
