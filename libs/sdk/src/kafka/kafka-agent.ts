import { type Action, ActionRequest, Problem, validate } from '@deedgate/contracts';
import { AgentClient, type NewAction } from '../agent-client';
import { GateError, problemOf } from '../gate-error';
import { type KafkaOptions, Link, type SendOptions } from './link';

/** An answer on a topic cannot quote the request, so the particulars of a malformed one are found here. */
function check(request: NewAction): void {
  try {
    validate(ActionRequest, request);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new GateError({ ...problemOf(error.status, error.code, error.message), errors: error.errors });
  }
}

/** An `AgentClient` that publishes its actions to Kafka. Runs and the framework adapters work as they do over HTTP. */
export class KafkaAgent extends AgentClient {
  readonly #link: Link;

  constructor(options: KafkaOptions) {
    const link = new Link(options);
    super(link.overHttp);
    this.#link = link;
  }

  override async submit(request: NewAction, options: SendOptions = {}): Promise<Action> {
    check(request);
    return this.#link.send('actions.submitted', request.run_id, request, options);
  }

  close(): Promise<void> {
    return this.#link.close();
  }
}
