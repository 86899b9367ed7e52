import { ActionNotice } from '@deedgate/contracts';
import { Consumes } from '@deedgate/messaging';
import { Controller, Module } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Assessor } from './assessor';
import { Reservations } from './reservations';

@Controller()
class PolicyConsumer {
  constructor(private readonly assessor: Assessor) {}

  @Consumes('policy', 'assessments.requested')
  assess(@Payload() data: unknown): Promise<void> {
    return this.assessor.advance(ActionNotice.parse(data).action_id);
  }
}

@Module({ controllers: [PolicyConsumer], providers: [Assessor, Reservations] })
export class PolicyModule {}
