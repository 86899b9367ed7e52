import { type ActionFact, isOpen, OPEN_STATUSES } from '@deedgate/contracts';
import { type ActionState, effectFact, isManualTask } from '@deedgate/domain';
import { backupSqliteStore, openEventStore } from '@deedgate/event-store';
import { Actions, Control, Ledger } from '@deedgate/ledger';
import { OpenActions, Projections } from '@deedgate/projections';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { pino } from 'pino';
import { print } from '../terminal';

/** Not the store's own name, so that no gate can be started on a backup that has not been restored. */
const COPY = 'events.backup';
const ACTOR = 'restore';

/** Fills a folder beside the target and then renames it, so that the target is never seen half made. */
async function makeFolder<T>(target: string, fill: (draft: string) => Promise<T>): Promise<T> {
  if (existsSync(target) && readdirSync(target).length > 0)
    throw new Error(`${target} is not empty. Name a new folder`);
  mkdirSync(dirname(resolve(target)), { recursive: true });
  const draft = mkdtempSync(`${resolve(target)}.unfinished-`);
  try {
    const result = await fill(draft);
    renameSync(draft, target);
    return result;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** The signing keys and the last checkpoint. */
function copyAuditFiles(from: string, to: string): void {
  if (existsSync(join(from, 'audit'))) cpSync(join(from, 'audit'), join(to, 'audit'), { recursive: true });
}

export async function backup(dataDir: string, folder: string): Promise<void> {
  if (process.env['DEEDGATE_EVENTSTORE_URL'])
    throw new Error("This gate's log is in EventStoreDB. Back that up with its own tools");
  await makeFolder(folder, async (draft) => {
    // The checkpoint goes first, so that it is never ahead of the log beside it.
    copyAuditFiles(dataDir, draft);
    await backupSqliteStore(dataDir, join(draft, COPY));
  });
  print(`Backed up to ${folder}. It holds the keys to all personal data: guard it, and delete it after an erasure.`);
}

/** Whatever stage it was at, an open effect may have been approved and run after the backup. */
function doubt(state: ActionState, now: number): ActionFact[] {
  const { kind, dry_run } = state.request;
  if (kind !== 'effect' || dry_run || isManualTask(state) || state.effect || !isOpen(state.status)) return [];
  return [
    effectFact(state, 'unknown', now, { error: 'The gate was restored from a backup in which this was still open.' }),
  ];
}

async function haltAndDoubt(dataDir: string): Promise<number> {
  const store = await openEventStore({ dataDir });
  const projections = new Projections(dataDir, store, pino(process.stderr));
  try {
    const ledger = await Ledger.open(store, Date.now);
    await new Control(ledger).update(ACTOR, () => [
      { type: 'gate.halted', data: {}, secret: { reason: 'Restored from a backup' } },
    ]);
    const index = new OpenActions(projections);
    await projections.start();
    await index.caughtUp(Infinity);
    const actions = new Actions(ledger);
    const inTurn = pLimit(200);
    const mark = async (id: string) => (await actions.update(id, ACTOR, (state) => doubt(state, Date.now()))).status;
    const statuses = await Promise.all(index.inStatus(OPEN_STATUSES).map((id) => inTurn(mark, id)));
    return statuses.filter((status) => status === 'unknown').length;
  } finally {
    await projections.close();
    await store.close();
  }
}

export async function restore(folder: string, dataDir: string): Promise<void> {
  if (!existsSync(join(folder, COPY))) throw new Error(`${folder} is not a backup: it has no ${COPY}`);
  const doubted = await makeFolder(dataDir, (draft) => {
    copyAuditFiles(folder, draft);
    cpSync(join(folder, COPY), join(draft, 'events.db'));
    return haltAndDoubt(draft);
  });
  print(`Restored to ${dataDir}. The gate will start halted. Open effects, now unknown: ${doubted}.`);
  print(
    'It knows nothing of what agents asked after the backup, and would run that again. Check, then `deedgate resume`.',
  );
}
