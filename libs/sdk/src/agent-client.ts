import { type Action, type ActionRequest, routes, type ToolListing } from '@deedgate/contracts';
import type { z } from 'zod';
import { ActionClient, type RequestOptions, type WaitOptions } from './action-client';
import { AgentRun, type RunOptions } from './agent-run';

export type NewAction = z.input<typeof ActionRequest>;

export class AgentClient extends ActionClient {
  /**
   * Sends a request, and sends it again unchanged if the reply is lost. That is safe without a key: the gate answers
   * with the earlier action, unless that came to nothing or its tool is `repeatable`, where twice equals once. No key is
   * made up, because a fresh key would tell the gate that a model's re-planned call is a new one.
   */
  submit(request: NewAction, { wait, signal }: WaitOptions = {}): Promise<Action> {
    return this.call(routes.submitAction, { body: request, query: { wait }, signal, resend: true });
  }

  /** The tools that this agent has a grant for. */
  async tools({ signal }: RequestOptions = {}): Promise<ToolListing[]> {
    return (await this.call(routes.listTools, { signal })).items;
  }

  /** Starts a run or, given its `id`, takes one up again, also in another process. */
  run(options: RunOptions = {}): AgentRun {
    return new AgentRun(this, options);
  }
}
