import type { Service, Topic } from '@deedgate/contracts';
import { applyDecorators, UseFilters } from '@nestjs/common';
import { EventPattern, type MessageHandler } from '@nestjs/microservices';
import { isObservable, lastValueFrom, throwError } from 'rxjs';

/** Nest gives a handler only to the transport with the same id, which keeps the services of one app apart. */
export const transportIdOf = (service: Service) => Symbol.for(`deedgate.${service}`);

/** Nest's own filter would replace the error, and the bus needs it to choose between a retry and a dead letter. */
const keepError = { catch: (error: unknown) => throwError(() => error) };

/**
 * Marks a controller's method as a service's handler for a topic.
 *
 * `@Payload()` is the message's `data`, unchecked. On the topics that outsiders write, it is the record's text.
 * Throwing a `ZodError` or a `Problem` (other than a 503) says that the message can never be
 * used. Any other throw says to try again later.
 */
export const Consumes = (service: Service, topic: Topic): MethodDecorator =>
  applyDecorators(EventPattern<string>(topic, transportIdOf(service)), UseFilters(keepError));

/** Runs a handler to its end. Nest reports a failure as a stream that errors, and not as a rejection. */
export async function runHandler(handler: MessageHandler, payload: unknown): Promise<void> {
  const result: unknown = await handler(payload);
  if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
}
