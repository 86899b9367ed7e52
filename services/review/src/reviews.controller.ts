import { Call, type CallOf, Serves } from '@deedgate/auth';
import { type Me, routes } from '@deedgate/contracts';
import { answer, Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import { Queue } from './queue';
import { Reviews } from './reviews';

@Controller()
export class ReviewsController {
  constructor(
    private readonly runtime: Runtime,
    private readonly reviews: Reviews,
    private readonly queue: Queue,
  ) {}

  @Serves(routes.getMe)
  me(@Call() { principal }: CallOf<typeof routes.getMe>): Me {
    return { id: principal.id, kind: principal.kind, roles: principal.kind === 'agent' ? [] : [...principal.roles] };
  }

  @Serves(routes.listReviews)
  list(@Call() { principal, query }: CallOf<typeof routes.listReviews>) {
    return this.queue.waiting(principal, query);
  }

  @Serves(routes.listDecided)
  decided(@Call() { principal, query }: CallOf<typeof routes.listDecided>) {
    return this.queue.decided(principal, query);
  }

  @Serves(routes.getContext)
  context(@Call() { principal, id }: CallOf<typeof routes.getContext>) {
    return this.queue.context(principal, id);
  }

  @Serves(routes.decide)
  async decide(@Call() call: CallOf<typeof routes.decide>) {
    return answer(this.runtime, call, await this.reviews.decide(call.principal, call.id, call.body));
  }

  @Serves(routes.release)
  async release(@Call() call: CallOf<typeof routes.release>) {
    return answer(this.runtime, call, await this.reviews.release(call.principal, call.id, call.body.digest));
  }

  @Serves(routes.edit)
  async edit(@Call() call: CallOf<typeof routes.edit>) {
    return answer(this.runtime, call, await this.reviews.edit(call.principal, call.id, call.body));
  }

  @Serves(routes.resolve)
  async resolve(@Call() call: CallOf<typeof routes.resolve>) {
    return answer(this.runtime, call, await this.reviews.resolve(call.principal, call.id, call.body));
  }
}
