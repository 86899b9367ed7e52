import { type Action, auditRoutes, type TrailFilter } from '@deedgate/contracts';
import type { RequestOptions } from './action-client';
import { everyItem, GateClient } from './gate-client';

/** The other audit routes are one `call(auditRoutes.NAME)` away. */
export class AuditorClient extends GateClient {
  /** The matching actions, newest first. */
  search(filter: TrailFilter = {}, { signal }: RequestOptions = {}) {
    const query = { ...filter, limit: 500 };
    return everyItem<Action>((cursor) => this.call(auditRoutes.searchTrail, { query: { ...query, cursor }, signal }));
  }

  history(id: string, { signal }: RequestOptions = {}) {
    return this.call(auditRoutes.getHistory, { id, signal });
  }

  explain(id: string, { signal }: RequestOptions = {}) {
    return this.call(auditRoutes.explain, { id, signal });
  }

  trace(runId: string, { agent, signal }: RequestOptions & { agent?: string } = {}) {
    return this.call(auditRoutes.getTrace, { id: runId, query: { agent }, signal });
  }

  checkpoint({ signal }: RequestOptions = {}) {
    return this.call(auditRoutes.getCheckpoint, { signal });
  }

  /** What `deedgate audit verify` reads, as a response whose body is still to come. */
  export({ signal }: RequestOptions = {}): Promise<Response> {
    return this.stream(auditRoutes.exportLog, { signal });
  }
}
