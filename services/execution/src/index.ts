export { ExecutionModule } from './execution.module';
export { Executor } from './executor';
export { Tools } from './tools';
