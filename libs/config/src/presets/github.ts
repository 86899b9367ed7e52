import { z } from 'zod';
import type { Preset } from './preset';

// A name of dots alone would climb out of the URL's path.
const repo = z
  .string()
  .max(140)
  .regex(/^\w[\w-]*\/\.*[\w-][\w.-]*$/, 'must be owner/name')
  .describe('owner/name');
const Issue = z.strictObject({ repo, number: z.int().positive() });
const Member = z.strictObject({
  repo,
  username: z
    .string()
    .max(39)
    .regex(/^\w[\w-]*$/, 'must be a GitHub login'),
});

// GitHub ignores letter case in names, so a resource is written in one.
const issueResource = "'github:' + args.repo.lowerAscii() + '#' + string(args.number)";
const accessResource = "'github:' + args.repo.lowerAscii() + '@' + args.username.lowerAscii()";

const issue = { repo: 'args.repo', number: 'args.number' };
const member = { repo: 'args.repo', username: 'args.username' };

const settingAccess = {
  risk: 'privileged',
  repeatable: true,
  resource: accessResource,
  timeout: '30s',
  // `granted` stays the same when an invitation is accepted, so the grant can still be rolled back afterwards.
  observe: { tool: 'get_github_access', args: member, watch: ['granted'] },
  verify: { tool: 'get_github_access', args: member, when: 'result.granted == args.role' },
} satisfies Omit<Preset, 'input'>;

export const GITHUB_TOOLS = {
  get_github_issue: {
    description: 'Read a GitHub issue.',
    risk: 'internal-read',
    untrusted: true,
    input: Issue,
    resource: issueResource,
  },
  update_ticket_status: {
    description: 'Close or reopen a GitHub issue.',
    risk: 'internal-write',
    reversibility: 'reversible',
    repeatable: true,
    input: Issue.extend({
      status: z.enum(['open', 'closed']),
      reason: z.enum(['completed', 'not_planned', 'duplicate']).nullish().describe('Why it is closed'),
    }),
    resource: issueResource,
    summary: "'Set ' + args.repo + '#' + string(args.number) + ' to ' + args.status",
    observe: { tool: 'get_github_issue', args: issue, watch: ['status', 'reason'] },
    verify: { tool: 'get_github_issue', args: issue, when: 'result.status == args.status' },
    undo: { tool: 'update_ticket_status', args: { ...issue, status: 'before.status', reason: 'before.reason' } },
  },
  get_github_access: {
    description: 'Read a person’s role on a GitHub repository, and any invitation that waits for them.',
    risk: 'internal-read',
    input: Member,
    resource: accessResource,
    timeout: '30s',
  },
  grant_access: {
    ...settingAccess,
    description:
      'Set a person’s role on a GitHub repository. Someone new gets an invitation, and has no access until they accept.',
    reversibility: 'reversible',
    input: Member.extend({ role: z.enum(['read', 'triage', 'write', 'maintain', 'admin']) }),
    summary: "'Give ' + args.username + ' the role ' + args.role + ' on ' + args.repo",
    undo: { tool: 'restore_github_access', args: { ...member, role: 'before.granted' } },
  },
  restore_github_access: {
    ...settingAccess,
    description:
      'Put back an earlier role. "none" cancels the invitation or removes the person, which also unassigns their issues and can delete their fork.',
    reversibility: 'irreversible',
    input: Member.extend({ role: z.string().min(1).max(100) }),
    summary: "'Put the role of ' + args.username + ' on ' + args.repo + ' back to ' + args.role",
  },
} satisfies Record<string, Preset>;
