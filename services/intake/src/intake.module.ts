import { SubmissionDesk } from '@deedgate/submissions';
import { Module } from '@nestjs/common';
import { ActionsController } from './actions.controller';
import { Intake } from './intake';
import { McpController } from './mcp/mcp.controller';
import { RunDesk } from './run-desk';
import { RunsController } from './runs.controller';
import { SubmissionsController } from './submissions.controller';
import { Undoer } from './undoer';

@Module({
  controllers: [ActionsController, McpController, RunsController, SubmissionsController],
  providers: [Intake, Undoer, RunDesk, SubmissionDesk],
})
export class IntakeModule {}
