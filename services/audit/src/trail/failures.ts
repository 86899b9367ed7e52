import type { Assessment, Failure, LogFact } from '@deedgate/contracts';

type Shown = Pick<Failure, 'kind' | 'detail'>;

function denialKind({ denial, circumstances }: Assessment): Shown | undefined {
  // A stopped run is one failure, however many calls are refused after it.
  if (!denial || circumstances.run_stopped) return undefined;
  const { question, code } = denial;
  if (code === 'unknown_tool') return { kind: 'tool_selection', detail: 'It called a tool that does not exist.' };
  if (code === 'observe_failed') return { kind: 'tool_execution', detail: 'The resource could not be read.' };
  if (question === 'format' || question === 'evidence')
    return { kind: 'format', detail: `The request was malformed (${code}).` };
  const denied = `denied on "${question}" (${code})`;
  if (circumstances.tainted && question !== 'limit') {
    return { kind: 'security', detail: `After reading text that outsiders wrote, it made a call that was ${denied}.` };
  }
  return { kind: 'authorization', detail: `The call was ${denied}.` };
}

/** The failure that an event shows, if any. Model, memory and product failures leave no such mark: people label them. */
export function failureIn(event: LogFact): Shown | undefined {
  switch (event.type) {
    case 'action.assessed':
      return denialKind(event.data);
    case 'resource.changed':
      return { kind: 'state', detail: 'The resource changed between the decision and the effect.' };
    case 'read.completed':
      return event.data.ok ? undefined : { kind: 'tool_execution', detail: 'The read failed.' };
    case 'effect.recorded':
      if (event.data.result === 'succeeded') return undefined;
      return {
        kind: 'tool_execution',
        detail: event.data.result === 'failed' ? 'The effect failed.' : 'The tool gave no clear answer.',
      };
    case 'run.stopped':
      if (event.data.reason === 'cancelled') return undefined;
      return {
        kind: 'loop',
        detail: event.data.reason === 'loop' ? 'It repeated one step too often.' : 'It used up its step budget.',
      };
    default:
      return undefined;
  }
}
