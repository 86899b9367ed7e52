export { Intake } from './intake';
export { IntakeModule } from './intake.module';
export { RunDesk } from './run-desk';
export { Undoer } from './undoer';
