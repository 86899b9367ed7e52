export { listMcpTools, type McpServer, mcpSecrets } from './connectors';
export { ExecutionModule } from './execution.module';
export { Executor } from './executor';
export { Tools } from './tools';
