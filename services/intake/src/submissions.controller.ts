import { Call, type CallOf, Serves } from '@deedgate/auth';
import { ActionRequest, Problem, submissionRoutes } from '@deedgate/contracts';
import { Consumes } from '@deedgate/messaging';
import { Runtime } from '@deedgate/runtime';
import { type Outcome, type Submission, SubmissionDesk } from '@deedgate/submissions';
import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Intake } from './intake';

@Controller()
export class SubmissionsController {
  constructor(
    private readonly runtime: Runtime,
    private readonly intake: Intake,
    private readonly desk: SubmissionDesk,
  ) {}

  @Consumes('intake', 'actions.submitted')
  take(@Payload() record: string): Promise<void> {
    return this.desk.take('actions.submitted', record, ActionRequest, (submission) => this.submit(submission));
  }

  @Serves(submissionRoutes.getSubmission)
  answer(@Call() { principal, id, query }: CallOf<typeof submissionRoutes.getSubmission>) {
    return this.desk.answerTo(principal, id, query.sha256);
  }

  /** Even a read or a keyed request is pinned, since the rulebook may make it something else before a redelivery. */
  private async submit({ sender, data, place }: Submission<ActionRequest>): Promise<Outcome> {
    if (sender.kind !== 'agent') throw new Problem(403, 'forbidden', 'This topic is for agents.');
    let existedAtFirst: boolean | undefined;
    const { state, duplicate } = await this.intake.submit(sender, data, async ({ id, repeats }) => {
      const placed = await place({ action: id, repeats, existed: await this.runtime.actions.exists(id) });
      // After a crash, the action that this delivery finds may be its own.
      if (placed.earlier) existedAtFirst = placed.existed;
      return { id: placed.action, repeats: placed.repeats };
    });
    // Later steps may have shared the request's commit, and their statuses are published before this answer.
    const { status } = (await this.runtime.actions.load(state.id)) ?? state;
    return { action_id: state.id, status, duplicate: existedAtFirst ?? duplicate };
  }
}
