import { JsonObject, type Rulebook } from '@deedgate/contracts';
import { kindOf, toolIn } from '@deedgate/domain';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { fits } from './fits';
import type { Effect, Reply, Script } from './format';

const Delivery = z.object({ tool: z.string(), payload: JsonObject });

/** What stands behind the gate in a scenario: one webhook that answers for every tool, from a script. */
export class World {
  /** Each effect that arrived, in order. */
  readonly effects: Effect[] = [];
  /** The reads that arrived and had no reply. */
  readonly unscripted: Effect[] = [];

  constructor(
    private readonly rulebook: Rulebook,
    readonly scripts: Script[],
  ) {}

  readonly serve = (request: IncomingMessage, response: ServerResponse): void => {
    json(request)
      .then((body) => {
        const { result = null, error, lost } = this.replyTo(Delivery.parse(body));
        const status = lost ? 500 : error === undefined ? 200 : 422;
        response.writeHead(status, { 'content-type': 'application/json' });
        response.end(JSON.stringify(error === undefined ? result : { error }));
      })
      .catch(() => response.destroy());
  };

  private replyTo({ tool, payload }: z.infer<typeof Delivery>): Omit<Reply, 'with'> {
    const replies = this.scripts.flatMap((script) => (Object.hasOwn(script, tool) && script[tool]) || []);
    const reply = replies.find((one) => fits(one.with, payload));
    if (kindOf(tool, toolIn(this.rulebook, tool)) === 'effect') {
      this.effects.push({ tool, with: payload });
      return reply ?? { result: {} };
    }
    if (!reply) this.unscripted.push({ tool, with: payload });
    return reply ?? { error: 'The scenario has no reply for this.' };
  }
}
