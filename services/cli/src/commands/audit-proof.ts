import { type AuditKey, auditRoutes as routes, EXPORT_WARNING_HEADER } from '@deedgate/contracts';
import { verifyCheckpoint, verifyConsistency } from '@deedgate/log-proof';
import { connect } from '../client';
import { confirm, print } from '../terminal';
import type { Given } from './audit';
import { save } from './audit-download';
import { readCheckpoint, readKeys } from './audit-verify';

export async function exportLog(file?: string): Promise<void> {
  const response = await connect().stream(routes.exportLog);
  await save(response, file);
  const warning = response.headers.get(EXPORT_WARNING_HEADER);
  if (warning) throw new Error(`The export is complete, but will not verify. ${warning}`);
}

const printKeys = ({ items }: { items: AuditKey[] }) =>
  print(items.map(({ public_key }) => public_key.trim()).join('\n'));

export async function key(): Promise<void> {
  printKeys(await connect().call(routes.listKeys));
}

export async function rotateKey(options: { yes?: boolean }): Promise<void> {
  const gate = connect();
  await confirm('Make a new key? The present one signs beside it, and any older one is destroyed.', options);
  printKeys(await gate.call(routes.rotateKey));
}

export async function checkpoint({ extends: olderFile, key: keyFile }: Given): Promise<void> {
  const gate = connect();
  if (keyFile === undefined && olderFile !== undefined) throw new Error('--extends needs --key');
  const keys = keyFile === undefined ? undefined : readKeys(keyFile);
  const older = olderFile === undefined ? undefined : await readCheckpoint(olderFile);
  if (keys && older) verifyCheckpoint(older, keys, 'The older checkpoint');
  const { checkpoint, proof } = await gate.call(routes.getConsistency, { query: { from: older?.size ?? 0 } });
  if (keys) verifyCheckpoint(checkpoint, keys);
  if (older && older.size > 0 && !verifyConsistency(older, checkpoint, proof)) {
    throw new Error(`The log was rewritten: it does not extend the ${older.size} events of the older checkpoint.`);
  }
  print(JSON.stringify(checkpoint));
}

export async function receipt(id: string): Promise<void> {
  print(JSON.stringify(await connect().call(routes.getReceipt, { id })));
}
