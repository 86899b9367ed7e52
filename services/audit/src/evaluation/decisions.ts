import {
  type ActionFact,
  type Assessment,
  type AssessmentContent,
  awaitsPerson,
  isUnresolved,
  type Recorded,
  type Ruling,
} from '@deedgate/contracts';
import { type ActionState, evolve } from '@deedgate/domain';

/** One of policy's decisions, with the action as policy saw it. */
export interface Decision {
  state: ActionState;
  assessment: Assessment;
  content?: AssessmentContent;
}

/** What an action's events say was decided, and what came of it. A time is absent while it has not come. */
export interface Story {
  decisions: Decision[];
  last: ActionState;
  readAt?: number;
  /** When it last left the reviewers' queue. */
  reviewedAt?: number;
  settled?: { at: number; succeeded: boolean };
}

export function storyOf(events: Recorded<ActionFact>[]): Story | undefined {
  const story: Omit<Story, 'last'> = { decisions: [] };
  let state: ActionState | undefined;
  for (const event of events) {
    const at = Date.parse(event.occurred_at);
    if (state && event.type === 'action.assessed')
      story.decisions.push({ state, assessment: event.data, content: event.secret });
    if (event.type === 'read.completed') story.readAt = at;
    const waited = state && awaitsPerson(state.status);
    state = evolve(state, event);
    if (waited) story.reviewedAt = awaitsPerson(state.status) ? undefined : at;
    // A success stands through an undo, and overrides a person's "failed".
    if (!isUnresolved(state.status) && !story.settled?.succeeded)
      story.settled = { at, succeeded: state.status === 'succeeded' };
  }
  return state && { ...story, last: state };
}

export function rulingOf({ assessment: { denial, terms }, content }: Omit<Decision, 'state'>): Ruling {
  if (denial) return { outcome: 'denied', denial };
  if (!terms?.requirements.seats.length) return { outcome: 'allowed' };
  const why = content?.why?.map(({ rule, code }) => rule ?? code);
  return { outcome: 'needs_person', requirements: terms.requirements, why };
}
