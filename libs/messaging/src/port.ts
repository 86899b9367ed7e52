import type { JsonObject, Service, Topic } from '@deedgate/contracts';
import type { CustomTransportStrategy } from '@nestjs/microservices';

/** Over Kafka, a CloudEvent. */
export interface Message {
  topic: Topic;
  /** Messages with one key stay in order. */
  key: string;
  /** The same when the message is published again. */
  id: string;
  time: string;
  data: JsonObject;
}

/** The right to act as the one active relay, and how far the relay has got. */
export interface Lease {
  /** The last position saved by any holder. `start` before the first save; `now` where messages die with the process. */
  from: 'start' | 'now' | { position: string; eventId: string };
  /** Records that all up to this entry is published. May be written a little later, since publishing twice is safe. */
  save(position: string, eventId: string): void;
  /** Aborts when the lease is lost or the bus closes. */
  signal: AbortSignal;
}

export interface Bus {
  /** Whether every message is handled by the process that published it. */
  readonly isLocal: boolean;

  /** Resolves once the broker has every message, some perhaps twice. Rejects if it may not. */
  publish(messages: Message[]): Promise<void>;

  /** The Nest transport that delivers to one service's `@Consumes` handlers, as its own consumer group. */
  strategyFor(service: Service): CustomTransportStrategy;

  /**
   * Calls `work` each time this process gains the lease, and again after a pause if it rejects. Resolves without
   * waiting for either. `work` must end once the lease's signal aborts: `close` waits for it.
   */
  lead(work: (lease: Lease) => Promise<void>): Promise<void>;

  /** Why the bus cannot take work now, if it cannot. */
  trouble(): string | undefined;

  close(): Promise<void>;
}
