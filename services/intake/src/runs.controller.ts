import { Call, type CallOf, Serves } from '@deedgate/auth';
import { routes } from '@deedgate/contracts';
import { Controller } from '@nestjs/common';
import { RunDesk } from './run-desk';

@Controller()
export class RunsController {
  constructor(private readonly desk: RunDesk) {}

  @Serves(routes.updateRun)
  update(@Call() { principal, id, body }: CallOf<typeof routes.updateRun>) {
    return this.desk.update(principal, id, body);
  }

  @Serves(routes.cancelRun)
  cancel(@Call() { principal, id, query }: CallOf<typeof routes.cancelRun>) {
    return this.desk.cancel(principal, id, query.agent);
  }

  @Serves(routes.undoRun)
  undo(@Call() { principal, id, query }: CallOf<typeof routes.undoRun>) {
    return this.desk.undo(principal, id, query.agent, query.wait);
  }
}
