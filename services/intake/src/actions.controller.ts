import { Call, type CallOf, Serves } from '@deedgate/auth';
import { hasEffect, routes, type ToolListing } from '@deedgate/contracts';
import { grantedTools } from '@deedgate/rules';
import { answer, isSettled, Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import { Intake } from './intake';
import { Undoer } from './undoer';

@Controller()
export class ActionsController {
  constructor(
    private readonly runtime: Runtime,
    private readonly intake: Intake,
    private readonly undoer: Undoer,
  ) {}

  @Serves(routes.submitAction)
  async submit(@Call() call: CallOf<typeof routes.submitAction>) {
    const { state, duplicate } = await this.intake.submit(call.principal, call.body);
    return answer(this.runtime, call, state, { duplicate });
  }

  @Serves(routes.getAction)
  async get(@Call() call: CallOf<typeof routes.getAction>) {
    return answer(this.runtime, call, await this.runtime.actions.loadFor(call.principal, call.id), {
      until: isSettled,
    });
  }

  @Serves(routes.cancelAction)
  async cancel(@Call() call: CallOf<typeof routes.cancelAction>) {
    return answer(this.runtime, call, await this.intake.cancel(call.principal, call.id));
  }

  @Serves(routes.undoAction)
  async undo(@Call() call: CallOf<typeof routes.undoAction>) {
    const { state, duplicate } = await this.undoer.undo(call.principal, call.id);
    return answer(this.runtime, call, state, { duplicate });
  }

  @Serves(routes.listTools)
  async tools(@Call() { principal }: CallOf<typeof routes.listTools>) {
    const { rulebook } = await this.runtime.control.current();
    const tools =
      principal.kind === 'agent' ? grantedTools(rulebook, principal.id) : Object.entries(rulebook?.tools ?? {});
    const items = tools.map(([name, { description, input, risk, reversibility, review }]): ToolListing => ({
      name,
      description,
      input,
      kind: hasEffect(risk) ? 'effect' : 'read',
      risk,
      reversibility,
      review_role: principal.kind === 'person' ? review.role : undefined,
    }));
    return { items, next: null };
  }
}
