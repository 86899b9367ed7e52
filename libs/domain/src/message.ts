import { type ActionState, isManualTask } from './action-state';

const DO_NOT_RESEND = 'Do not send it again';

function rejection({ counted }: ActionState): string {
  const comment = counted.find(({ decision }) => decision === 'rejected')?.comment;
  return `A reviewer rejected this${comment ? `: ${JSON.stringify(comment)}` : ''}. Nothing was done; do not ask for it again.`;
}

function approval({ held }: ActionState): string {
  if (!held) return `This is approved and about to run. ${DO_NOT_RESEND}; check its status.`;
  const cause =
    held.by === 'halt' ? 'an operator has halted effects' : 'another action on the same resource is unsettled';
  return `This is approved, but held because ${cause}. It will run by itself. ${DO_NOT_RESEND}.`;
}

function outcome(state: ActionState): string {
  switch (state.status) {
    case 'received':
      return `This is being checked. ${DO_NOT_RESEND}; check its status.`;
    case 'awaiting_review':
      if (isManualTask(state)) return 'A person must carry out this undo by hand, and then resolve it.';
      return `This waits for a reviewer, and nothing has been done yet. ${DO_NOT_RESEND}; check its status later.`;
    case 'awaiting_release':
      return `This is approved, and waits for a person to release it. ${DO_NOT_RESEND}; check its status later.`;
    case 'approved':
      return approval(state);
    case 'executing':
      return `This is being carried out. ${DO_NOT_RESEND}; check its status.`;
    case 'succeeded':
      return state.request.kind === 'read' ? 'The read succeeded.' : `This was done. ${DO_NOT_RESEND}.`;
    case 'failed':
      return 'This failed and changed nothing. You may try again once the cause is mended.';
    case 'denied':
      return `Denied: ${state.assessed?.message ?? 'The rules do not allow this.'} Nothing was done; do not retry it unchanged.`;
    case 'rejected':
      return rejection(state);
    case 'expired':
      return 'This expired before it could run, and nothing was done. You may ask again if it is still needed.';
    case 'cancelled':
      return 'This was cancelled, and nothing was done.';
    case 'recorded':
      return 'This was recorded, and nothing else was done. Its id can be cited as evidence.';
    case 'previewed':
      return `This was a dry run, and nothing was done. For real, it would ${state.assessed?.why ? 'wait for a reviewer' : 'be allowed'}.`;
    case 'undone':
      return 'This was done and has since been undone.';
    case 'unknown':
      return `It is not known whether this happened. ${DO_NOT_RESEND}: a lookup or a person will settle it.`;
  }
}

/** Tells a model what happened, and whether to try again. */
export function messageOf(state: ActionState, duplicate: boolean): string {
  const repeat = duplicate ? 'This repeats an earlier request, so no new action was made. ' : '';
  const edit = state.originalPayload ? 'A reviewer changed the arguments: `payload` holds the ones that count. ' : '';
  return repeat + edit + outcome(state);
}
