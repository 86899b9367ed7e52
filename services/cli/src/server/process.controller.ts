import { Serves } from '@deedgate/auth';
import { Problem, processRoutes, submissionRoutes } from '@deedgate/contracts';
import { Runtime } from '@deedgate/runtime';
import { Controller } from '@nestjs/common';
import { asyncApiDocument } from './asyncapi';
import { openApiDocument } from './openapi';

@Controller()
export class ProcessController {
  private document?: object;
  private topics?: object;

  constructor(private readonly runtime: Runtime) {}

  @Serves(processRoutes.ready)
  async ready() {
    const { stopping, bus, store } = this.runtime;
    const trouble = stopping.aborted ? 'The process is stopping' : bus.trouble();
    if (trouble) throw new Problem(503, 'not_ready', trouble);
    await store.head();
    return { status: 'ready' };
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
