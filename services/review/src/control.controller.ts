import { Call, type CallOf, Serves } from '@deedgate/auth';
import { routes } from '@deedgate/contracts';
import { Controller } from '@nestjs/common';
import { Switchboard } from './switchboard';

@Controller()
export class ControlController {
  constructor(private readonly switchboard: Switchboard) {}

  @Serves(routes.getControl)
  view(@Call() { principal }: CallOf<typeof routes.getControl>) {
    return this.switchboard.view(principal);
  }

  @Serves(routes.halt)
  halt(@Call() { principal, body }: CallOf<typeof routes.halt>) {
    return this.switchboard.halt(principal, body);
  }

  @Serves(routes.resume)
  resume(@Call() { principal, body }: CallOf<typeof routes.resume>) {
    return this.switchboard.resume(principal, body);
  }

  @Serves(routes.grantStanding)
  grant(@Call() { principal, body }: CallOf<typeof routes.grantStanding>) {
    return this.switchboard.grant(principal, body);
  }

  @Serves(routes.revokeStanding)
  revoke(@Call() { principal, id }: CallOf<typeof routes.revokeStanding>) {
    return this.switchboard.revoke(principal, id);
  }
}
