import { Module } from '@nestjs/common';
import { ActionsController } from './actions.controller';
import { Intake } from './intake';
import { RunDesk } from './run-desk';
import { RunsController } from './runs.controller';
import { Undoer } from './undoer';

@Module({ controllers: [ActionsController, RunsController], providers: [Intake, Undoer, RunDesk] })
export class IntakeModule {}
