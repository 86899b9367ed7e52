import { GITHUB_TOOLS } from '@deedgate/config';
import { isJsonObject } from '@deedgate/contracts';
import { Octokit } from '@octokit/rest';
import type { z } from 'zod';
import { type HttpReply, retryAfter } from './exchange';
import { describeAccess, getAccess, placeOf, setAccess } from './github-access';
import { type Library, openLibrary } from './library';
import { done, operation, Refusal } from './operations';
import type { ConfigOf, Provider } from './provider';

type Update = z.infer<typeof GITHUB_TOOLS.update_ticket_status.input>;
type Issue = Awaited<ReturnType<Octokit['issues']['get']>>['data'];

const changeOf = ({ status, reason }: Update) => ({
  state: status,
  ...(status === 'closed' && reason && { state_reason: reason }),
});

/** Holds no text of outsiders, since an effect's result taints no run. */
const statusOf = ({
  number,
  state,
  state_reason,
  html_url,
}: Pick<Issue, 'number' | 'state' | 'state_reason' | 'html_url'>) => ({
  number,
  status: state,
  reason: state === 'closed' ? (state_reason ?? null) : null,
  url: html_url,
});

const operations: Library<Octokit>['operations'] = {
  get_github_issue: operation(
    GITHUB_TOOLS.get_github_issue,
    ({ repo, number }) => ({ method: 'GET', path: `/repos/${repo}/issues/${number}` }),
    async (github, { repo, number }) => {
      const { data } = await github.issues.get({ ...placeOf(repo), issue_number: number });
      if (data.pull_request) throw new Refusal(`${repo}#${number} is a pull request, not an issue.`);
      return done({
        ...statusOf(data),
        title: data.title,
        body: data.body ?? '',
        author: data.user?.login ?? null,
        labels: data.labels.map((label) => (typeof label === 'string' ? label : (label.name ?? ''))),
        assignees: data.assignees?.map(({ login }) => login) ?? [],
      });
    },
  ),
  update_ticket_status: operation(
    GITHUB_TOOLS.update_ticket_status,
    (args) => ({ method: 'PATCH', path: `/repos/${args.repo}/issues/${args.number}`, body: changeOf(args) }),
    async (github, args) => {
      const { data } = await github.issues.update({
        ...placeOf(args.repo),
        issue_number: args.number,
        ...changeOf(args),
      });
      if (data.state !== args.status) throw new Error(`it does not show the issue as ${args.status}`);
      return done(statusOf(data));
    },
  ),
  get_github_access: operation(
    GITHUB_TOOLS.get_github_access,
    ({ repo, username }) => ({ method: 'GET', path: `/repos/${repo}/collaborators/${username}/permission` }),
    getAccess,
  ),
  grant_access: operation(GITHUB_TOOLS.grant_access, describeAccess, setAccess),
  restore_github_access: operation(GITHUB_TOOLS.restore_github_access, describeAccess, setAccess),
};

/** GitHub's advice: `retry-after`, else the reset of a spent quota, else a minute. */
function waitOf(reply: HttpReply): number {
  const reset = reply.headers['x-ratelimit-remaining'] === '0' ? Number(reply.headers['x-ratelimit-reset']) : NaN;
  return retryAfter(reply).retryAfterMs ?? (Number.isFinite(reset) ? Math.max(0, reset * 1000 - Date.now()) : 60_000);
}

const quiet = () => {};

export const openGithub = (config: ConfigOf<'github'>): Provider =>
  openLibrary(config, {
    operations,
    client: (fetch) =>
      new Octokit({
        auth: config.token,
        baseUrl: config.url.replace(/\/$/, ''),
        request: { fetch },
        log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
      }),
    judge(reply, body) {
      const { status, headers } = reply;
      const message = isJsonObject(body) && typeof body.message === 'string' ? body.message : '';
      const error = `GitHub: HTTP ${status} ${message}`.trim();
      const limited =
        'retry-after' in headers || headers['x-ratelimit-remaining'] === '0' || /rate limit/i.test(message);
      if (status === 429 || (status === 403 && limited))
        return { kind: 'not_sent', error, retryAfterMs: waitOf(reply) };
      // A renamed repository redirects. The rules judged the old name, so the new one must be asked for.
      const moved = status === 301 || status === 307;
      return moved || (status >= 400 && status < 500)
        ? { kind: 'refused', error, result: { status, message } }
        : undefined;
    },
  }).provider;
