import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tokenOf } from '../support/desk-config';
import { runCli } from '../support/process';

export const audit = (gate, path) => gate.get('auditor', `/v1/audit/${path}`);

export const idsOf = ({ items }) => items.map((item) => item.id ?? item.action_id);

export async function download(gate, path) {
  const response = await fetch(`${gate.url}/v1/audit/${path}`, {
    headers: { authorization: `Bearer ${tokenOf('auditor')}` },
  });
  return Buffer.from(await response.arrayBuffer()).toString();
}

export const parseLines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

export const cli = (gate, who, ...args) =>
  runCli(args, { env: { DEEDGATE_URL: gate.url, DEEDGATE_TOKEN: tokenOf(who) } });

/** Gives `save(text)`, which writes a temporary file and returns its path. */
export function useFiles() {
  let folder;
  let count = 0;
  beforeAll(() => void (folder = mkdtempSync(join(tmpdir(), 'deedgate-audit-'))));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (text, extension = 'txt') => {
    const file = join(folder, `${count++}.${extension}`);
    writeFileSync(file, text);
    return file;
  };
}

/** One action of each sort, all for one user, with `mark` in each piece of content. */
export async function busyDay(gate, user_id, mark) {
  const run_id = `run-${mark}`;
  const submit = (tool, payload, more = {}) => gate.submit(tool, payload, { user_id, run_id, ...more });
  Object.assign(gate.receiver.ticket(`T-${mark}`), { owner: user_id, subject: `state-${mark}` });

  const read = await submit('get_ticket', { id: `T-${mark}` });
  const reason = `reason-${mark}`;
  const closed = await gate.approve(
    await submit('update_ticket_status', { id: `T-${mark}`, status: 'closed' }, { evidence_refs: [read.id], reason }),
    { comment: `comment-${mark}` },
  );
  const tagged = await submit('add_tag', { tag: `tag-${mark}` }, { idempotency_key: `key-${mark}` });
  const undone = await submit('add_tag', { tag: `wrong-${mark}` });
  const undo = await gate.post('lead', `/v1/actions/${undone.id}/undo?wait=30`);
  const refund = await gate.approve(await submit('refund', { amount: 25, note: mark }), { as: 'lead2', release: true });
  const rejected = await gate.reject(await submit('post_note', { text: `rude-${mark}` }));
  const denied = await submit('update_ticket_status', { id: `T-${mark}`, status: 'deleted' });
  const waiting = await submit('post_note', { text: `note-${mark}` });
  const drifted = await submit('add_tag', { tag: mark }, { as: 'summariser', run_id: undefined });
  await gate.call('agent', 'PUT', `/v1/runs/${run_id}`, {
    model: 'a-model',
    input: `input-${mark}`,
    final_answer: `answer-${mark}`,
    cost: { input_tokens: 10, output_tokens: 2 },
    stop_reason: 'completed',
  });
  await gate.post('auditor', `/v1/audit/runs/${run_id}/labels`, { kind: 'product', note: `label-${mark}` });
  return { run_id, read, closed, tagged, undone, undo, refund, rejected, denied, waiting, drifted };
}
