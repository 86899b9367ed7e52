import { auditRoutes } from '@deedgate/contracts';
import { connect } from '../client';
import { confirm, print } from '../terminal';
import { asJson, fields, oneLine } from '../terminal-text';
import type { EraseOptions } from './erase';

export async function erase(user: string, { yes, json }: EraseOptions): Promise<void> {
  const gate = connect();
  await confirm(`Erase all that the log holds about ${oneLine(user)}? This cannot be undone.`, { yes });
  const erasure = await gate.call(auditRoutes.eraseUser, { body: { user_id: user } });
  if (json) return print(asJson(erasure));
  const { actions, runs, cancelled, unresolved } = erasure;
  if (actions === 0)
    return print(`The log holds no action for ${oneLine(user)}. Ids must match exactly, letter case too.`);
  print(
    fields([
      ['Erased', `${user}: actions ${actions}, runs ${runs}`],
      ['Cancelled', cancelled.join('\n')],
      ['Sent, outcome still open', unresolved.join('\n')],
    ]),
  );
}
