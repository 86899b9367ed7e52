import { type Agent, invalidFields } from '@deedgate/contracts';
import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';

export const EVENT_STREAM = 'text/event-stream';

/** Who calls, for whom and in which run. The host says so in headers, which no model writes. */
export interface Caller {
  agent: Agent;
  user: string;
  run?: string;
  session?: string;
  /** Whether the reply may be an event stream. */
  streams: boolean;
}

function headerOf(request: IncomingMessage, name: string): string | undefined {
  const value = request.headers[name.toLowerCase()]?.toString();
  if (value === undefined) return undefined;
  // Node joins the values of a repeated header with commas.
  const another = value.includes(',') ? request.headersDistinct[name.toLowerCase()]?.[1] : undefined;
  // Node gives a header's bytes as Latin-1.
  const bytes = Buffer.from(value, 'latin1');
  const text = bytes.toString();
  if (another === undefined && isUtf8(bytes) && text.length >= 1 && text.length <= 256) return text;
  throw invalidFields([{ field: name, message: 'must be given once, as 1 to 256 characters in UTF-8' }]);
}

export const callerOf = (agent: Agent, request: IncomingMessage): Caller => ({
  agent,
  user: headerOf(request, 'Deedgate-User') ?? agent.user ?? '',
  run: headerOf(request, 'Deedgate-Run'),
  session: headerOf(request, 'Mcp-Session-Id'),
  streams: request.headers.accept?.toLowerCase().includes(EVENT_STREAM) === true,
});
