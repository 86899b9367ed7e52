import { type Sender, Senders } from '@deedgate/auth';
import {
  actorOf,
  type Placed,
  type Principal,
  Problem,
  type SubmissionAnswer,
  SubmissionFact,
  type Topic,
} from '@deedgate/contracts';
import { StreamKind } from '@deedgate/ledger';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import { dataOf, openSignedEvent } from './signed-event';

interface SubmissionState {
  fingerprint: string;
  placed?: Placed;
  answer?: SubmissionAnswer;
}

const SUBMISSION = new StreamKind<SubmissionState, SubmissionFact>({
  facts: SubmissionFact,
  evolve: (state, { type, data }) =>
    type === 'submission.placed' ? { fingerprint: data.fingerprint, placed: data } : { ...state, ...data },
});

export type Outcome = Omit<SubmissionAnswer, 'submission_id' | 'sender'>;

export interface Submission<T> {
  sender: Sender;
  data: T;
  /** Records where the submission goes, unless an earlier delivery has. Gives the placement that holds. */
  place: (placed: Placed) => Promise<Placed & { earlier: boolean }>;
}

const idReused = () => new Problem(409, 'id_reused', 'This id was used for another submission. Use a new id.');

/** A Problem's own words can quote what was sent, and the answer is public. So it gets only names of our own. */
function refusalFor({ status, code, errors = [] }: Problem, schema: z.ZodObject): Outcome {
  const atFault = new Set(errors.map(({ field }) => field.split('.')[0]));
  const fields = Object.keys(schema.shape).filter((name) => atFault.has(name));
  return { refusal: { status, code, fields: fields.length > 0 ? fields : undefined } };
}

/** Takes what outsiders publish. Each sender and id has a `submission-…` stream, which ends with its one answer. */
@Injectable()
export class SubmissionDesk {
  private readonly senders;

  constructor(private readonly runtime: Runtime) {
    this.senders = new Senders(runtime.config);
  }

  /**
   * Has `act` deal with a signed record, and appends the answer. A Problem from `act` is answered as a refusal. A
   * Problem from here means a dead letter. After a crash `act` is called again, but never once there is an answer.
   */
  async take<S extends z.ZodObject>(
    topic: Topic,
    record: string,
    schema: S & z.ZodType<z.output<S>>,
    act: (submission: Submission<z.output<S>>) => Promise<Outcome>,
  ): Promise<void> {
    const { ledger, names } = this.runtime;
    const event = await openSignedEvent(this.senders, record, { topic, gateId: names.gateId });
    const { sender, id } = event;
    const stream = this.streamOf(sender, id);
    const fingerprint = this.fingerprintOf(event.sha256);
    const update = (decide: (state?: SubmissionState) => SubmissionFact[]) =>
      ledger.update(SUBMISSION, stream, { actor: actorOf(sender) }, (state) => {
        if (state && state.fingerprint !== fingerprint) throw idReused();
        return state?.answer ? [] : decide(state);
      });
    if ((await update(() => []))?.answer) return;

    const place = async (placed: Placed) => {
      let earlier = true;
      const state = await update((before) => {
        earlier = before !== undefined;
        return earlier ? [] : [{ type: 'submission.placed', data: { ...placed, fingerprint } }];
      });
      if (!state?.placed) throw new Problem(409, 'already_refused', 'Another replica has refused this submission');
      return { ...state.placed, earlier };
    };
    let outcome: Outcome;
    try {
      outcome = await act({ sender, data: dataOf(event, schema), place });
    } catch (error) {
      if (!(error instanceof Problem) || error.status === 503) throw error;
      outcome = refusalFor(error, schema);
    }
    const answer = { submission_id: id, sender: sender.id, ...outcome };
    await update(() => [{ type: 'submission.answered', data: { answer, fingerprint } }]);
  }

  async answerTo(sender: Principal, id: string, sha256?: string): Promise<SubmissionAnswer> {
    const state = await this.runtime.ledger.load(SUBMISSION, this.streamOf(sender, id));
    if (state && sha256 && state.fingerprint !== this.fingerprintOf(sha256)) throw idReused();
    if (!state?.answer) throw new Problem(404, 'not_answered', 'The gate has not answered a submission with this id.');
    return state.answer;
  }

  private fingerprintOf(sha256: string): string {
    return this.runtime.names.hash('submitted', sha256.toLowerCase());
  }

  private streamOf(sender: Principal, id: string): string {
    return `submission-${this.runtime.names.hash('submission', actorOf(sender), id)}`;
  }
}
