import type { FastifyReply } from 'fastify';
import { Readable } from 'node:stream';

export const jsonLines = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

/**
 * Streams text as fast as the caller reads it. A failure before the first part is an ordinary error reply. A later
 * one breaks the connection, so that half a file cannot pass for a whole one.
 */
export async function download(
  reply: FastifyReply,
  { produces }: { produces: string },
  name: string,
  parts: AsyncGenerator<string, void>,
): Promise<Readable> {
  const first = await parts.next();
  reply.type(`${produces}; charset=utf-8`).header('content-disposition', `attachment; filename="deedgate-${name}"`);
  const body = Readable.from(parts, { objectMode: false });
  if (first.value) body.push(first.value);
  return body;
}
