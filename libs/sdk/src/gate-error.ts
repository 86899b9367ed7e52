import { jsonIn, parseRetryAfter, ProblemDetails } from '@deedgate/contracts';

/** A request that the gate refused or did not answer. A denied or rejected action is a reply, never this error. */
export class GateError extends Error {
  override readonly name = 'GateError';
  /** The HTTP status, or 0 where no reply came. */
  readonly status: number;
  /** The gate's own code, or `unreachable` (never sent), `no_reply` (may have arrived) or `bad_reply`. */
  readonly code: string;

  constructor(
    readonly problem: ProblemDetails,
    /** How long the gate asked the caller to stay away. */
    readonly retryAfterMs?: number,
    options?: ErrorOptions,
  ) {
    super(problem.detail, options);
    this.status = problem.status;
    this.code = problem.code;
  }
}

export const problemOf = (status: number, code: string, detail: string): ProblemDetails => ({
  type: 'about:blank',
  title: code,
  status,
  code,
  detail,
});

/** As much of a `Response` as a call reads. */
export type Reply = Pick<Response, 'status' | 'text'> & { headers: Pick<Headers, 'get'> };

export async function refusal(response: Reply, url: string): Promise<GateError> {
  const { status, headers } = response;
  const sent = ProblemDetails.safeParse(jsonIn(await response.text().catch(() => '')));
  const problem = sent.data ?? problemOf(status, 'bad_reply', `${url} answered HTTP ${status}, but not as a gate does`);
  return new GateError(problem, parseRetryAfter(headers.get('retry-after') ?? ''));
}

const NEVER_CONNECTED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']);

/** The system's own words for a failure, which `fetch` wraps. Browsers give none. */
function rootCause(error: unknown): string {
  if (typeof error !== 'object' || error === null) return String(error);
  if ('cause' in error && error.cause) return rootCause(error.cause);
  if ('code' in error && typeof error.code === 'string') return error.code;
  return 'message' in error ? String(error.message) : 'unknown cause';
}

export function networkFailure(error: unknown, url: string): GateError {
  const cause = rootCause(error);
  const problem = NEVER_CONNECTED.has(cause)
    ? problemOf(0, 'unreachable', `Cannot reach the gate at ${url} (${cause})`)
    : problemOf(0, 'no_reply', `No reply from the gate at ${url} (${cause}); the request may have arrived`);
  return new GateError(problem, undefined, { cause: error });
}
