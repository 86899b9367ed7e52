import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { benchConfig, TOKENS } from './rulebook.mjs';

export const CLI = process.env.DEEDGATE_CLI ?? fileURLToPath(new URL('../../../../../dist/cli.js', import.meta.url));
const USERS = 1000;

export const as = (who) => ({ authorization: `Bearer ${TOKENS[who]}` });

export function requestOf({ key, type, input }, i) {
  return {
    action_type: type,
    payload: input,
    user_id: `user-${i % USERS}`,
    evidence_refs: [`ticket-${i}`],
    idempotency_key: key,
  };
}

/** Starts the gate, and resolves with a client for it once it is ready. */
export async function serve(context, services = [], env = {}) {
  const port = await context.freePort();
  const args = [CLI, 'serve', ...services, '--port', String(port), '--data', 'data'];
  context.spawn(services[0] ?? 'deedgate', process.execPath, args, {
    env: { NODE_OPTIONS: process.env.BENCH_NODE_OPTIONS, ...env },
  });
  const http = context.client(port);
  await context.waitFor(() => http.get('/health/ready'));
  return http;
}

/** `start` gives clients for `intake`, `review` and `audit`. */
export function deedgateTarget(name, start) {
  let context;
  let http;
  let last;

  const submit = (i, workload) =>
    http.intake.post('/v1/actions?wait=55', requestOf(context.action(i, workload), i), as('agent'));
  function receiptOf(action) {
    assert.equal(action.status, 'succeeded');
    assert.equal(action.result.receipt, action.id);
    return (last = action.id);
  }

  return {
    name,
    get pids() {
      return context.pids();
    },
    async start(given) {
      context = given;
      last = undefined;
      writeFileSync(join(context.dir, 'deedgate.yaml'), JSON.stringify(benchConfig(context.sinkUrl), null, 1));
      http = await start(context);
    },
    /** The audit trail must answer at once, or the projections did not keep up. */
    async stop() {
      try {
        const asked = performance.now();
        if (last) await http.audit.get('/v1/audit/actions?limit=1', as('auditor'));
        assert.ok(performance.now() - asked < 1000, 'the audit projections fell behind');
      } finally {
        await context?.close();
      }
    },
    auto: async (i) => receiptOf(await submit(i, 'auto')),
    async reviewed(i) {
      const { id, status, digest } = await submit(i, 'reviewed');
      assert.equal(status, 'awaiting_review');
      return receiptOf(
        await http.review.post(`/v1/reviews/${id}?wait=55`, { decision: 'approved', digest }, as('lead')),
      );
    },
  };
}

export default deedgateTarget('deedgate', async (context) => {
  const http = await serve(context);
  return { intake: http, review: http, audit: http };
});
