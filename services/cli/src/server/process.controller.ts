import { Call, type CallOf, Serves } from '@deedgate/auth';
import { Problem, processRoutes, submissionRoutes } from '@deedgate/contracts';
import { Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import type { Registry } from 'prom-client';
import { asyncApiDocument } from './asyncapi';
import { troublesOf } from './health';
import { openApiDocument } from './openapi';

@Controller()
export class ProcessController {
  private document?: object;
  private registry?: Promise<Registry>;
  private topics?: object;

  constructor(private readonly runtime: Runtime) {}

  @Serves(processRoutes.ready)
  async ready() {
    const troubles = await troublesOf(this.runtime);
    if (troubles.length > 0) throw new Problem(503, 'not_ready', `${troubles.join('. ')}.`);
    return { status: 'ready' };
  }

  @Serves(processRoutes.live)
  live() {
    if (this.runtime.watcher.failed) throw new Problem(503, 'not_live', 'This process no longer follows the log.');
    return { status: 'live' };
  }

  /** Counting starts with the first scrape, so a gate that nobody scrapes pays nothing. */
  @Serves(processRoutes.metrics)
  async metrics(@Call() { reply }: CallOf<typeof processRoutes.metrics>) {
    const registry = await (this.registry ??= import('./metrics').then(({ createMetrics }) =>
      createMetrics(this.runtime),
    ));
    reply.type(registry.contentType);
    return registry.metrics();
  }

  @Serves(submissionRoutes.asyncApi)
  asyncApi() {
    return (this.topics ??= asyncApiDocument(this.runtime.names.gateId));
  }

  @Serves(processRoutes.openApi)
  openApi() {
    return (this.document ??= openApiDocument());
  }
}
