import { SubmissionDesk } from '@deedgate/submissions';
import { Module } from '@nestjs/common';
import { ConsoleController } from './console/console.controller';
import { ControlController } from './control.controller';
import { Notices } from './notices/notices';
import { SlackController } from './notices/slack.controller';
import { Queue } from './queue';
import { Reviews } from './reviews';
import { ReviewsController } from './reviews.controller';
import { SessionController } from './session/session.controller';
import { RulebookController } from './rulebook.controller';
import { Switchboard } from './switchboard';
import { VotesController } from './votes.controller';

@Module({
  controllers: [
    ReviewsController,
    ControlController,
    RulebookController,
    SessionController,
    ConsoleController,
    SlackController,
    VotesController,
  ],
  providers: [Reviews, Queue, Switchboard, Notices, SubmissionDesk],
})
export class ReviewModule {}
