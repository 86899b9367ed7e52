import { Call, type CallOf, Serves } from '@deedgate/auth';
import { actorOf, auditRoutes as routes, EXPORT_WARNING_HEADER } from '@deedgate/contracts';
import { Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import { logUpTo, openEvent } from './answers/events';
import { download, jsonLines } from './download';
import { Eraser } from './erasure';
import { Notary } from './proof/notary';
import { SigningKeys } from './proof/signing-keys';
import { Rebuilder } from './rebuilder';

/** The log as a whole: exporting it, proving it, projecting it afresh, and erasing from it. */
@Controller()
export class LogController {
  constructor(
    private readonly runtime: Runtime,
    private readonly notary: Notary,
    private readonly keys: SigningKeys,
    private readonly rebuilder: Rebuilder,
    private readonly eraser: Eraser,
  ) {}

  @Serves(routes.exportLog)
  async export(@Call() { reply }: CallOf<typeof routes.exportLog>) {
    const { store } = this.runtime;
    const { position, checkpoint, warning } = await this.notary.endOfExport();
    if (warning) reply.header(EXPORT_WARNING_HEADER, warning);
    async function* lines() {
      for await (const entries of logUpTo(store, position)) yield entries.map(({ body }) => `${body}\n`).join('');
      yield jsonLines([checkpoint]);
    }
    return download(reply, routes.exportLog, 'export.jsonl', lines());
  }

  @Serves(routes.downloadEvents)
  events(@Call() { reply }: CallOf<typeof routes.downloadEvents>) {
    const { store, ledger } = this.runtime;
    async function* lines() {
      for await (const entries of logUpTo(store, await store.head())) {
        yield jsonLines(await Promise.all(entries.map((entry) => openEvent(ledger.keys, entry))));
      }
    }
    return download(reply, routes.downloadEvents, 'events.jsonl', lines());
  }

  @Serves(routes.getCheckpoint)
  checkpoint() {
    return this.notary.checkpoint();
  }

  @Serves(routes.getConsistency)
  consistency(@Call() { query }: CallOf<typeof routes.getConsistency>) {
    return this.notary.consistency(query.from);
  }

  @Serves(routes.getReceipt)
  receipt(@Call() { id }: CallOf<typeof routes.getReceipt>) {
    return this.notary.receipt(id);
  }

  @Serves(routes.listKeys)
  async listKeys() {
    return { items: await this.keys.list(), next: null };
  }

  @Serves(routes.rotateKey)
  async rotateKey(@Call() { principal }: CallOf<typeof routes.rotateKey>) {
    await this.keys.rotate();
    this.runtime.log.info({ by: actorOf(principal) }, 'The checkpoint key was rotated');
    return this.listKeys();
  }

  @Serves(routes.startRebuild)
  startRebuild() {
    return this.rebuilder.start();
  }

  @Serves(routes.getRebuild)
  getRebuild() {
    return this.rebuilder.progress();
  }

  @Serves(routes.eraseUser)
  erase(@Call() { principal, body }: CallOf<typeof routes.eraseUser>) {
    return this.eraser.erase(actorOf(principal), body.user_id);
  }
}
