import { Call, type CallOf, Serves } from '@deedgate/auth';
import { auditRoutes as routes } from '@deedgate/contracts';
import { Controller } from '@nestjs/common';
import { Traces } from './answers/traces';

@Controller()
export class RunsController {
  constructor(private readonly traces: Traces) {}

  @Serves(routes.listRuns)
  list(@Call() { query }: CallOf<typeof routes.listRuns>) {
    return this.traces.list(query);
  }

  @Serves(routes.getTrace)
  trace(@Call() { principal, id, query }: CallOf<typeof routes.getTrace>) {
    return this.traces.trace(principal, { runId: id, agent: query.agent });
  }

  @Serves(routes.labelRun)
  label(@Call() { principal, id, query, body }: CallOf<typeof routes.labelRun>) {
    return this.traces.label(principal, { runId: id, agent: query.agent }, body);
  }
}
