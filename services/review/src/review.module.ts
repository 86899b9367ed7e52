import { Module } from '@nestjs/common';
import { ConsoleController } from './console/console.controller';
import { ControlController } from './control.controller';
import { Queue } from './queue';
import { Reviews } from './reviews';
import { ReviewsController } from './reviews.controller';
import { SessionController } from './session/session.controller';
import { Switchboard } from './switchboard';

@Module({
  controllers: [ReviewsController, ControlController, SessionController, ConsoleController],
  providers: [Reviews, Queue, Switchboard],
})
export class ReviewModule {}
