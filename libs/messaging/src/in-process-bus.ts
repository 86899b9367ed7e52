import type { Service } from '@deedgate/contracts';
import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import type { Logger } from 'pino';
import { runHandler, transportIdOf } from './consumes';
import { persist } from './persist';
import type { Bus, Lease, Message } from './port';

class InProcessServer extends Server implements CustomTransportStrategy {
  private listening = false;
  private running = 0;
  private readonly idle: (() => void)[] = [];

  constructor(
    service: Service,
    private readonly log: Logger,
  ) {
    super();
    this.setTransportId(transportIdOf(service));
  }

  listen(started: () => void): void {
    this.listening = true;
    started();
  }

  deliver(message: Message): void {
    const handler = this.messageHandlers.get(message.topic);
    if (!handler || !this.listening) return;
    this.running++;
    runHandler(handler, message.data).then(this.finished, (err: unknown) => {
      this.log.error({ err, topic: message.topic, key: message.key }, 'A handler failed');
      this.finished();
    });
  }

  private readonly finished = () => {
    if (--this.running === 0 && !this.listening) for (const resolve of this.idle) resolve();
  };

  async close(): Promise<void> {
    this.listening = false;
    if (this.running > 0) await new Promise<void>((resolve) => this.idle.push(resolve));
  }

  on(): never {
    throw new Error('The in-process transport emits no events');
  }

  unwrap(): never {
    throw new Error('The in-process transport wraps no client');
  }
}

/** Delivers by function call. Messages die with the process, and the services' sweeps make up for that. */
export class InProcessBus implements Bus {
  readonly isLocal = true;
  private readonly servers: InProcessServer[] = [];
  private readonly closing = new AbortController();
  private readonly leading: Promise<void>[] = [];

  constructor(private readonly log: Logger) {}

  publish(messages: Message[]): Promise<void> {
    if (this.closing.signal.aborted) return Promise.reject(new Error('The bus is closed'));
    for (const message of messages) for (const server of this.servers) server.deliver(message);
    return Promise.resolve();
  }

  strategyFor(service: Service): CustomTransportStrategy {
    const server = new InProcessServer(service, this.log.child({ service }));
    this.servers.push(server);
    return server;
  }

  lead(work: (lease: Lease) => Promise<void>): Promise<void> {
    const { signal } = this.closing;
    const lease: Lease = { from: 'now', save: () => undefined, signal };
    const failed = (err: unknown) => this.log.error({ err }, 'The relay failed, and will start again');
    this.leading.push(persist(() => work(lease), signal, failed));
    return Promise.resolve();
  }

  trouble(): string | undefined {
    return this.closing.signal.aborted ? 'The bus is closed' : undefined;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([...this.leading, ...this.servers.map((server) => server.close())]);
  }
}
