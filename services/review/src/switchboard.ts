import {
  actorOf,
  AUDITOR,
  type ControlView,
  durationMs,
  type HaltRequest,
  invalidFields,
  OPERATOR,
  type Person,
  Problem,
  type ResumeRequest,
  type StandingApproval,
  type StandingRequest,
  timestamp,
} from '@deedgate/contracts';
import { type ControlState, sameScope, standingInForce, toolIn } from '@deedgate/domain';
import { compileExpression, ExpressionError } from '@deedgate/rules';
import { Runtime } from '@deedgate/runtime';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';

const LONGEST_STANDING = '30d';

function checkCondition(source: string): void {
  try {
    compileExpression(source);
  } catch (error) {
    throw error instanceof ExpressionError ? invalidFields([{ field: 'when', message: error.message }]) : error;
  }
}

/** Halts and standing approvals. */
@Injectable()
export class Switchboard {
  constructor(private readonly runtime: Runtime) {}

  async view(person: Person): Promise<ControlView> {
    return this.viewOf(await this.runtime.control.current(), person);
  }

  /** A mistyped name would halt nothing while the operator believed otherwise, so it is refused. */
  async halt(operator: Person, { reason, ...scope }: HaltRequest): Promise<ControlView> {
    const control = await this.runtime.control.update(actorOf(operator), (current) => {
      this.checkNames(current, scope);
      return [{ type: 'gate.halted', data: scope, secret: { reason } }];
    });
    return this.viewOf(control, operator);
  }

  async resume(operator: Person, { reason, ...scope }: ResumeRequest): Promise<ControlView> {
    const control = await this.runtime.control.update(actorOf(operator), ({ halts }) => {
      if (halts.some((halt) => sameScope(halt, scope)))
        return [{ type: 'gate.resumed', data: scope, secret: { reason } }];
      if (halts.length === 0) return [];
      const scopes = halts.map(({ agent, tool }) => JSON.stringify({ agent, tool })).join(', ');
      throw new Problem(409, 'no_such_halt', `No halt has that scope. Those in force are ${scopes}.`);
    });
    return this.viewOf(control, operator);
  }

  async grant(person: Person, { expires, when, ...request }: StandingRequest): Promise<StandingApproval> {
    const { control, names, now } = this.runtime;
    const current = await control.current();
    this.checkNames(current, request);
    checkCondition(when);
    if (durationMs(expires) > durationMs(LONGEST_STANDING))
      throw invalidFields([{ field: 'expires', message: `must be at most ${LONGEST_STANDING}` }]);

    const tool = toolIn(current.rulebook, request.tool);
    const role = tool?.review.role;
    if (role === undefined || !person.roles.includes(role))
      throw new Problem(403, 'wrong_role', `You do not review ${request.tool}.`);
    if (tool?.reversibility !== 'compensatable' || tool.risk === 'privileged' || tool.review.quorum > 1) {
      throw new Problem(
        409,
        'not_ahead',
        'Only a compensatable tool that is not privileged and needs one approval can be approved ahead.',
      );
    }
    const standing = {
      ...request,
      id: `std_${randomUUID()}`,
      granted_by: person.id,
      own_subjects: person.aliases?.map((alias) => names.subject(alias)),
      role,
      expires_at: timestamp(now() + durationMs(expires)),
    };
    await control.update(actorOf(person), () => [{ type: 'standing.granted', data: standing, secret: { when } }]);
    return { ...standing, when };
  }

  async revoke(person: Person, id: string): Promise<ControlView> {
    const control = await this.runtime.control.update(actorOf(person), (current) => {
      const standing = current.standing.find((each) => each.id === id);
      if (!standing) throw new Problem(404, 'not_found', 'There is no such standing approval.');
      if (!person.roles.includes(standing.role) && !person.roles.includes(OPERATOR)) {
        throw new Problem(403, 'wrong_role', `Only ${standing.role} and operators may revoke this.`);
      }
      return [{ type: 'standing.revoked', data: { id } }];
    });
    return this.viewOf(control, person);
  }

  private checkNames({ rulebook }: ControlState, { agent, tool }: { agent?: string; tool?: string }): void {
    if (tool !== undefined && !toolIn(rulebook, tool))
      throw invalidFields([{ field: 'tool', message: 'is not in the rulebook' }]);
    if (agent !== undefined && !this.runtime.config.agents.has(agent))
      throw invalidFields([{ field: 'agent', message: 'is not a configured agent' }]);
  }

  private viewOf(control: ControlState, { roles }: Person): ControlView {
    const seesAll = roles.includes(OPERATOR) || roles.includes(AUDITOR);
    return {
      policy_version: control.version,
      halts: control.halts,
      standing_approvals: standingInForce(control, this.runtime.now()).filter(
        ({ role }) => seesAll || roles.includes(role),
      ),
    };
  }
}
