import { Problem, type ReviewRecord, Vote } from '@deedgate/contracts';
import { Consumes } from '@deedgate/messaging';
import { Runtime } from '@deedgate/runtime';
import { type Outcome, type Submission, SubmissionDesk } from '@deedgate/submissions';
import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Reviews } from './reviews';

@Controller()
export class VotesController {
  constructor(
    private readonly runtime: Runtime,
    private readonly reviews: Reviews,
    private readonly desk: SubmissionDesk,
  ) {}

  @Consumes('review', 'reviews.submitted')
  take(@Payload() record: string): Promise<void> {
    return this.desk.take('reviews.submitted', record, Vote, (submission) => this.vote(submission));
  }

  private async vote({ sender, data: { action_id, ...vote } }: Submission<Vote>): Promise<Outcome> {
    if (sender.kind !== 'service') throw new Problem(403, 'forbidden', 'This topic is for reviewer services.');
    const isThisVote = ({ reviewer_kind, reviewer_id, digest, decision }: Omit<ReviewRecord, 'comment'>) =>
      reviewer_kind === 'service' && reviewer_id === sender.id && digest === vote.digest && decision === vote.decision;
    try {
      const { status } = await this.reviews.decide(sender, action_id, { ...vote, release: false });
      return { action_id, status, duplicate: false };
    } catch (error) {
      // After a crash between the vote and its answer, what stands in the way is the vote itself.
      const state = error instanceof Problem ? await this.runtime.actions.load(action_id) : undefined;
      if (!state?.reviews.some(isThisVote)) throw error;
      return { action_id, status: state.status, duplicate: true };
    }
  }
}
