import type { Json } from '@deedgate/contracts';
import type { Octokit } from '@octokit/rest';
import type { Outcome } from './connector';
import { done, Refusal } from './operations';

interface Member {
  repo: string;
  username: string;
}
type Change = Member & { role: string };

const NONE = 'none';
const ROLES = ['read', 'triage', 'write', 'maintain', 'admin'] as const;
const INVITED = 'An invitation is not access: it gives none until the person accepts.';

/** The endpoint that adds a collaborator has older names for two of the roles. */
const permissionOf = (role: string) => (role === 'read' ? 'pull' : role === 'write' ? 'push' : role);

export function placeOf(fullName: string) {
  const [owner = '', repo = ''] = fullName.split('/');
  return { owner, repo };
}

/** What this repository itself gives the person, as against a team or the organisation. */
async function directGrant(github: Octokit, { repo, username }: Member) {
  const query = { ...placeOf(repo), per_page: 100 };
  const isThem = (user: { login: string } | null) => user?.login.toLowerCase() === username.toLowerCase();
  const collaborators = await github.paginate(github.repos.listCollaborators, { ...query, affiliation: 'direct' });
  const collaborator = collaborators.find(isThem);
  if (collaborator) return { collaborator };
  const invitations = await github.paginate(github.repos.listInvitations, query);
  return { invitation: invitations.find(({ invitee, expired }) => isThem(invitee) && !expired) };
}

const invited = (granted: string) => ({ state: 'invited', granted, note: INVITED });

export async function getAccess(github: Octokit, member: Member): Promise<Outcome> {
  const { data } = await github.repos.getCollaboratorPermissionLevel({
    ...placeOf(member.repo),
    username: member.username,
  });
  const effective_role = data.role_name || NONE;
  const { collaborator, invitation } = await directGrant(github, member);
  if (collaborator) return done({ state: 'collaborator', granted: collaborator.role_name, effective_role });
  return done({ ...(invitation ? invited(invitation.permissions) : { state: NONE, granted: NONE }), effective_role });
}

export function describeAccess({ repo, username, role }: Change): Json {
  const path = `/repos/${repo}/collaborators/${username}`;
  const if_invited = `${role === NONE ? 'DELETE' : 'PATCH'} /repos/${repo}/invitations/{id}`;
  return role === NONE
    ? { method: 'DELETE', path, if_invited }
    : { method: 'PUT', path, body: { permission: permissionOf(role) }, if_invited };
}

/** Makes at most one change, so a failure never leaves half of one. */
export async function setAccess(github: Octokit, change: Change): Promise<Outcome> {
  const { username, role } = change;
  const place = placeOf(change.repo);
  const { collaborator, invitation } = await directGrant(github, change);
  const pending = invitation && { ...place, invitation_id: Number(invitation.id) };

  if (role === NONE) {
    if (pending) await github.repos.deleteInvitation(pending);
    else if (collaborator) await github.repos.removeCollaborator({ ...place, username });
    return done({ state: NONE, granted: NONE });
  }
  if (role !== 'write' && (await github.repos.get(place)).data.owner.type !== 'Organization') {
    throw new Refusal(`${change.repo} belongs to a person, so GitHub would give "write" in place of "${role}".`);
  }
  if (pending) {
    const permissions = ROLES.find((known) => known === role);
    if (!permissions) throw new Refusal(`An invitation cannot be changed to the custom role "${role}".`);
    await github.repos.updateInvitation({ ...pending, permissions });
    return done(invited(role));
  }
  const added: { status: number } = await github.repos.addCollaborator({
    ...place,
    username,
    permission: permissionOf(role),
  });
  return done(added.status === 201 ? invited(role) : { state: 'collaborator', granted: role });
}
