import {
  type ActionKind,
  type ControlFact,
  type Halt,
  type HaltScope,
  hasEffect,
  type Recorded,
  type Rulebook,
  type StandingApproval,
  SUPPORT_RESULT,
  type Tool,
} from '@deedgate/contracts';

export interface ControlState {
  /** Empty until a rulebook is applied. With none, every tool is unknown. */
  version: string;
  rulebook?: Rulebook;
  halts: Halt[];
  standing: StandingApproval[];
  erasures: number;
}

export const NO_CONTROL: ControlState = { version: '', halts: [], standing: [], erasures: 0 };

export const sameScope = (a: HaltScope, b: HaltScope) => a.agent === b.agent && a.tool === b.tool;

export function evolveControl(state: ControlState = NO_CONTROL, event: Recorded<ControlFact>): ControlState {
  switch (event.type) {
    case 'rulebook.applied':
      return { ...state, ...event.data };
    case 'gate.halted': {
      const halt = { ...event.data, ...event.secret, by: event.actor, at: event.occurred_at };
      return { ...state, halts: [...state.halts.filter((other) => !sameScope(other, halt)), halt] };
    }
    case 'gate.resumed':
      return { ...state, halts: state.halts.filter((halt) => !sameScope(halt, event.data)) };
    case 'standing.granted': {
      // One whose condition cannot be opened covers nothing.
      const granted = { ...event.data, when: event.secret?.when ?? 'false' };
      return {
        ...state,
        standing: [...state.standing.filter(({ expires_at }) => expires_at > event.occurred_at), granted],
      };
    }
    case 'standing.revoked':
      return { ...state, standing: state.standing.filter(({ id }) => id !== event.data.id) };
    case 'user.erased':
      return state;
    case 'erasure.completed':
      return { ...state, erasures: state.erasures + 1 };
  }
}

export const isHalted = ({ halts }: ControlState, agent: string, tool: string) =>
  halts.some((halt) => (halt.agent ?? agent) === agent && (halt.tool ?? tool) === tool);

export const standingInForce = ({ standing }: ControlState, now: number) =>
  standing.filter(({ expires_at }) => Date.parse(expires_at) > now);

export const toolIn = (rulebook: Rulebook | undefined, name: string): Tool | undefined =>
  rulebook && Object.hasOwn(rulebook.tools, name) ? rulebook.tools[name] : undefined;

export function kindOf(name: string, tool: Tool | undefined): ActionKind {
  if (name === SUPPORT_RESULT) return 'support';
  return !tool || hasEffect(tool.risk) ? 'effect' : 'read';
}
