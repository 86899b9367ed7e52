import { Call, type CallOf, configuredPerson, isSameSecret, Serves } from '@deedgate/auth';
import { escapeSlackText } from '@deedgate/config';
import { Decision, noticeRoutes, parseRequestJson, type Person, Problem, validate } from '@deedgate/contracts';
import { fullViewOf } from '@deedgate/domain';
import { Runtime } from '@deedgate/runtime';
import { Controller, type OnModuleDestroy } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { Reviews } from '../reviews';
import { failureOf, slackClient, type SlackConfig } from './slack';
import { standingOf } from './wording';

const OLDEST_MS = 5 * 60_000;
/** Slack shows an error if it hears nothing for three seconds. */
const ACKNOWLEDGE_MS = 2000;

const Click = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  actions: z.tuple([z.object({ action_id: Decision.shape.decision, value: z.string() })]),
});
type Click = z.infer<typeof Click>;

function signedBody({ headers, body }: FastifyRequest, secret: string, now: number): string {
  const bytes = Buffer.isBuffer(body) ? body : Buffer.alloc(0);
  const sentAt = String(headers['x-slack-request-timestamp']);
  const mac = createHmac('sha256', secret).update(`v0:${sentAt}:`).update(bytes).digest('hex');
  if (!isSameSecret(String(headers['x-slack-signature']), `v0=${mac}`))
    throw new Problem(401, 'bad_signature', "This request is not signed with the Slack app's signing secret.");
  if (!(Math.abs(now - Number(sentAt) * 1000) <= OLDEST_MS))
    throw new Problem(401, 'bad_signature', 'This request was signed over five minutes ago.');
  return bytes.toString();
}

/** The signature shows only that Slack sent a click. Whether it counts is for `Reviews` to say. */
@Controller()
export class SlackController implements OnModuleDestroy {
  private readonly inHand = new Set<Promise<void>>();

  constructor(
    private readonly runtime: Runtime,
    private readonly reviews: Reviews,
  ) {}

  @Serves(noticeRoutes.slackInteraction)
  async interaction(@Call() { request }: CallOf<typeof noticeRoutes.slackInteraction>) {
    const { slack } = this.runtime.config.notices;
    if (!slack) throw new Problem(404, 'not_found', 'Slack is not set up at this gate.');
    const form = new URLSearchParams(signedBody(request, slack.signing_secret, this.runtime.now()));
    const click = validate(Click, parseRequestJson(form.get('payload') ?? '{}'), 'payload');

    const decided = this.decide(click);
    const answered = decided
      .then((text) => this.answer(slack, click, text))
      .finally(() => this.inHand.delete(answered));
    this.inHand.add(answered);
    await Promise.race([decided, new Promise((resolve) => setTimeout(resolve, ACKNOWLEDGE_MS).unref())]);
    return {};
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.inHand);
  }

  /** Gives what to tell the person who clicked. */
  private async decide({ user, actions: [{ action_id: decision, value }] }: Click): Promise<string> {
    const [id = '', digest = ''] = value.split(' ');
    const known = [...this.runtime.config.people].find(([, { slack_user }]) => slack_user === user.id);
    const person: Person = known ? configuredPerson(...known) : { kind: 'person', id: `slack:${user.id}`, roles: [] };
    try {
      const state = await this.reviews.decide(person, id, { decision, digest, release: false });
      const next = state.status === 'awaiting_release' ? ' It runs once it is released in the console.' : '';
      return `Your decision is recorded.${next}`;
    } catch (error) {
      if (!(error instanceof Problem)) {
        this.runtime.log.error({ err: error }, 'A decision from Slack failed');
        return 'The gate could not complete this, and may or may not have recorded it. It is safe to click again.';
      }
      const state = await this.runtime.actions.load(id).catch(() => undefined);
      const why = known ? error.message : `The gate knows nobody whose slack_user is ${user.id}.`;
      return `Your click did not count. ${why}${state ? ` ${standingOf(fullViewOf(state, []))}` : ''}`;
    }
  }

  private async answer(slack: SlackConfig, { channel, user }: Click, text: string): Promise<void> {
    try {
      const { chat } = await slackClient(slack);
      await chat.postEphemeral({ channel: channel.id, user: user.id, text: escapeSlackText(text) });
    } catch (error) {
      this.runtime.log.warn({ error: failureOf(error).message }, 'A click in Slack could not be answered');
    }
  }
}
