import { ActionNotice } from '@deedgate/contracts';
import { Consumes } from '@deedgate/messaging';
import { Runtime } from '@deedgate/runtime';
import { Controller, Module } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Executor } from './executor';
import { Tools } from './tools';

@Controller()
class ExecutionConsumer {
  constructor(private readonly executor: Executor) {}

  @Consumes('execution', 'reads.requested')
  read(@Payload() data: unknown): Promise<void> {
    return this.executor.take(ActionNotice.parse(data).action_id);
  }

  @Consumes('execution', 'effects.requested')
  execute(@Payload() data: unknown): Promise<void> {
    return this.executor.take(ActionNotice.parse(data).action_id);
  }
}

@Module({
  controllers: [ExecutionConsumer],
  providers: [Executor, { provide: Tools, useFactory: (runtime: Runtime) => Tools.open(runtime), inject: [Runtime] }],
})
export class ExecutionModule {}
