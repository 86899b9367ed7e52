import type { Boundary } from './vocabulary';

export interface Agent {
  kind: 'agent';
  id: string;
  /** Its ceiling. */
  boundary: Boundary;
  /** The user it acts for when a request names none. */
  user?: string;
}

export interface Person {
  kind: 'person';
  id: string;
  /** Other names that an agent may know them by. These only ever stop them deciding for themselves. */
  aliases?: readonly string[];
  roles: readonly string[];
}

export interface ReviewerService {
  kind: 'service';
  id: string;
  roles: readonly string[];
}

export type Reviewer = Person | ReviewerService;
export type Principal = Agent | Reviewer;

/** Built-in roles are for people: a reviewer service only votes. */
export const personHolds = (principal: Principal, role: string) =>
  principal.kind === 'person' && principal.roles.includes(role);

/** Whether an agent's `user_id` may mean this person. */
export const answersTo = ({ id, aliases = [] }: Pick<Person, 'id' | 'aliases'>, userId?: string) =>
  [id, ...aliases].some((name) => name.toLowerCase() === userId?.toLowerCase());

/** How the log names whoever caused an event. */
export const actorOf = (principal: Principal) => `${principal.kind}:${principal.id}`;
