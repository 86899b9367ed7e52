import { type Action, isJsonObject, isOpen, parseRequestJson, type Status } from '@deedgate/contracts';
import type { ReviewerClient, Seen } from '@deedgate/sdk';
import { readFile } from 'node:fs/promises';
import { connect } from '../client';
import { atTerminal, confirm, print } from '../terminal';
import { asJson } from '../terminal-text';
import type { Change, Filters, Output, Vote } from './review';
import { actionText, outcomeText, queueText } from './review-view';

/** Long enough to report how most effects end. */
const wait = 10;

/** The gate took the command, but the action then ended in some other way than it asked for. */
const EXIT_OTHER_OUTCOME = 2;

export async function list({ json, ...filters }: Filters): Promise<void> {
  const items: Action[] = [];
  for await (const action of connect().queue({ ...filters, limit: 500 })) items.push(action);
  print(json ? asJson({ items, next: null }) : queueText(items));
}

export async function show(id: string, { json }: Output): Promise<void> {
  const action = await connect().get(id.trim());
  print(json ? asJson(action) : actionText(action));
}

interface Step {
  question: string;
  /** The settled status that the command asks for. */
  hoped: Status;
  send: (gate: ReviewerClient, seen: Seen) => Promise<Action>;
}

/** Shows the action, asks, and sends the change with the digest of exactly what was shown. */
async function change(id: string, options: Vote, { question, hoped, send }: Step): Promise<void> {
  const gate = connect();
  const shown = await gate.get(id.trim());
  if (options.digest !== undefined && options.digest.trim().toLowerCase() !== shown.digest) {
    throw new Error(`${shown.id} does not have that digest, so it may have changed; see it again with "review show"`);
  }
  if (!options.json && process.stdout.isTTY) print(`${actionText(shown)}\n`);
  else if (atTerminal() && !options.yes) process.stderr.write(`${actionText(shown)}\n\n`);
  else if (!options.json) print(`${actionText(shown)}\n`);
  await confirm(question, options);

  let action = await send(gate, shown);
  if (options.wait && isOpen(action.status)) action = await gate.settled(action.id);
  print(options.json ? asJson(action) : outcomeText(action));
  if (!isOpen(action.status) && action.status !== hoped) process.exitCode = EXIT_OTHER_OUTCOME;
}

export const approve = (id: string, options: Vote) =>
  change(id, options, {
    question: options.release ? 'Approve and release this?' : 'Approve this?',
    hoped: 'succeeded',
    send: (gate, seen) => gate.approve(seen, { comment: options.comment, release: options.release, wait }),
  });

export const reject = (id: string, options: Vote) =>
  change(id, options, {
    question: 'Reject this?',
    hoped: 'rejected',
    send: (gate, seen) => gate.reject(seen, { comment: options.comment }),
  });

export const release = (id: string, options: Vote) =>
  change(id, options, {
    question: 'Release this? It cannot be undone.',
    hoped: 'succeeded',
    send: (gate, seen) => gate.release(seen, { wait }),
  });

export async function edit(id: string, source: string, options: Vote): Promise<void> {
  const text = source.startsWith('@')
    ? new TextDecoder('utf-8', { fatal: true }).decode(await readFile(source.slice(1)))
    : source;
  const payload = parseRequestJson(text);
  if (!isJsonObject(payload)) throw new Error('The payload must be a JSON object');
  await change(id, options, {
    question: `${asJson(payload)}\nReplace the payload with this?`,
    hoped: 'succeeded',
    send: (gate, seen) => gate.edit(seen, payload, { wait }),
  });
}

export const resolve = (id: string, result: 'succeeded' | 'failed', options: Change & { comment: string }) =>
  change(id, options, {
    question: `Record that this ${result}?`,
    hoped: result,
    send: (gate, seen) => gate.resolve(seen.id, { result, comment: options.comment }),
  });

export const undo = (id: string, options: Change) =>
  change(id, options, {
    question: 'Undo this?',
    hoped: 'succeeded',
    send: (gate, seen) => gate.undo(seen.id, { wait }),
  });
