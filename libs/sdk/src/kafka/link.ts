import {
  type Action,
  ActionNotice,
  awaitsPerson,
  isOpen,
  routes,
  type SubmissionAnswer,
  SubmissionId,
  submissionRoutes,
  type Topic,
  validate,
} from '@deedgate/contracts';
import { kafkaConnection, type KafkaSettings, kafkaSettings } from '@deedgate/kafka-client';
import kafkajs from 'kafkajs';
import { randomUUID } from 'node:crypto';
import { EventEmitter, setMaxListeners } from 'node:events';
import type { WaitOptions } from '../action-client';
import { type ClientOptions, GateClient } from '../gate-client';
import { GateError, problemOf } from '../gate-error';
import { pause, withRetries } from '../retry';
import { Signer, type SignerOptions } from './signer';
import { subscribe, type Subscription } from './subscribe';

export interface KafkaOptions extends SignerOptions {
  /** Holds the `DEEDGATE_KAFKA_*` settings. The default is `process.env`. */
  env?: Record<string, string | undefined>;
  /** Hears of trouble that no call is waiting on, such as a lost broker. The default prints it. */
  onError?: (error: unknown) => void;
}

export interface SendOptions extends WaitOptions {
  /** The CloudEvent's id, random by default. The same request under the same id is taken only once, ever. */
  id?: string;
}

/** How long a missed record can delay a caller. */
const LOOK_AGAIN_MS = 5000;
const ANSWER_WITHIN_SECONDS = 90;
const PUBLISH_RETRIES = 8;

const needsNoWait = ({ status }: Pick<Action, 'status'>) => !isOpen(status) || awaitsPerson(status);

function refusalIn({ refusal }: SubmissionAnswer): GateError {
  const { status = 0, code = 'bad_reply', fields } = { ...refusal };
  return new GateError(problemOf(status, code, `The gate refused this: ${code}${fields ? ` (${fields.join()})` : ''}`));
}

/**
 * A sender's way to the gate. What comes back on a topic is unsigned, so it only wakes the caller, who then reads the
 * facts over HTTP.
 */
export class Link {
  /** For a client that calls the HTTP API as this sender. */
  readonly overHttp: ClientOptions;
  readonly onError: (error: unknown) => void;
  private readonly signer: Signer;
  private readonly settings: KafkaSettings;
  private readonly http: GateClient;
  private readonly news = new EventEmitter().setMaxListeners(0);
  private readonly closing = new AbortController();
  private readonly subscriptions: Promise<void>[] = [];
  private readonly producer;
  private readonly sever;
  private listening: Promise<void> | undefined;

  constructor({ env = process.env, onError = console.error, ...options }: KafkaOptions) {
    this.signer = new Signer(options);
    this.onError = onError;
    this.settings = kafkaSettings(env);
    this.overHttp = { url: options.url, fetch: this.signer.fetch };
    this.http = new GateClient(this.overHttp);
    const { kafka, sever } = kafkaConnection(this.settings, 'deedgate-sender');
    const createPartitioner = kafkajs.Partitioners.DefaultPartitioner;
    this.producer = kafka.producer({ createPartitioner, allowAutoTopicCreation: false });
    this.sever = sever;
    setMaxListeners(0, this.closing.signal);
  }

  get signal(): AbortSignal {
    return this.closing.signal;
  }

  subscribe(subscription: Omit<Subscription, 'onError' | 'signal'>): void {
    this.subscriptions.push(subscribe(this.settings, { ...subscription, onError: this.onError, signal: this.signal }));
  }

  /** Publishes a submission, and gives its action as the HTTP API would. Records with one key stay in order. */
  async send(topic: Topic, key: string | undefined, data: object, options: SendOptions): Promise<Action> {
    const { id = randomUUID(), wait = 0 } = options;
    const signal = options.signal ? AbortSignal.any([options.signal, this.signal]) : this.signal;
    validate(SubmissionId, id, 'id');
    await this.listen(signal);
    const { jws, sha256 } = await this.signer.submission(topic, id, data);
    await this.publish(topic, { key: key ?? id, value: jws }, signal);

    const answer = await this.answerTo(id, sha256, signal);
    const { action_id, duplicate = false } = answer;
    if (action_id === undefined) throw refusalIn(answer);
    const read = () => this.http.call(routes.getAction, { id: action_id, signal });
    return { ...(await this.watch(`action ${action_id}`, read, needsNoWait, wait, signal)), duplicate };
  }

  async close(): Promise<void> {
    this.closing.abort(new Error('The client is closed'));
    await Promise.all(this.subscriptions);
    this.sever();
    await this.producer.disconnect();
  }

  private async listen(signal: AbortSignal): Promise<void> {
    // A key that the gate does not know would earn a dead letter and no answer. Here it earns an error.
    if (!this.listening) await this.http.call(routes.getMe, { signal });
    await (this.listening ??= this.hearUpdates());
  }

  private hearUpdates(): Promise<void> {
    const joined = new AbortController();
    this.subscribe({
      topic: 'actions.updated',
      group: `senders.${randomUUID()}`,
      durable: false,
      onJoined: () => joined.abort(),
      onData: (data) => {
        const notice = ActionNotice.safeParse(data).data;
        if (typeof data.submission_id === 'string') this.news.emit(`answer ${data.submission_id}`);
        if (notice && needsNoWait(notice)) this.news.emit(`action ${notice.action_id}`);
      },
    });
    return pause(LOOK_AGAIN_MS, AbortSignal.any([joined.signal, this.signal]));
  }

  private async publish(topic: Topic, record: { key: string; value: string }, signal: AbortSignal): Promise<void> {
    const messages = [{ ...record, headers: { 'content-type': 'application/jose' } }];
    const attempt = async () => {
      try {
        await this.producer.connect();
        await this.producer.send({ topic: this.settings.prefix + topic, messages });
      } catch (cause) {
        const detail = `Kafka did not confirm the record (${String(cause)}); it may have arrived`;
        throw new GateError(problemOf(0, 'no_reply', detail), undefined, { cause });
      }
    };
    await withRetries(attempt, { retries: PUBLISH_RETRIES, resend: true, signal });
  }

  private async answerTo(id: string, sha256: string, signal: AbortSignal): Promise<SubmissionAnswer> {
    const read = () =>
      this.http.call(submissionRoutes.getSubmission, { id, query: { sha256 }, signal }).catch((error: unknown) => {
        if (!(error instanceof GateError && error.code === 'not_answered')) throw error;
      });
    const answer = await this.watch(`answer ${id}`, read, Boolean, ANSWER_WITHIN_SECONDS, signal);
    if (answer) return answer;
    throw new GateError(problemOf(0, 'no_reply', `Kafka has the submission ${id}, but the gate has not answered yet`));
  }

  /** Reads again after each record about the subject, until `done` holds or time is up. */
  private async watch<T>(
    subject: string,
    read: () => Promise<T>,
    done: (value: T) => boolean,
    seconds: number,
    signal: AbortSignal,
  ): Promise<T> {
    for (const deadline = Date.now() + seconds * 1000; ;) {
      const woken = new AbortController();
      const wake = () => woken.abort();
      this.news.on(subject, wake);
      signal.addEventListener('abort', wake);
      try {
        const value = await read();
        if (done(value) || Date.now() >= deadline) return value;
        await pause(Math.min(deadline - Date.now(), LOOK_AGAIN_MS), woken.signal);
      } finally {
        this.news.off(subject, wake);
        signal.removeEventListener('abort', wake);
      }
    }
  }
}
