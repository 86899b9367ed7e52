export * from './connectors';
export * from './presets';
export * from './directory';
export type { AgentConfig, PersonConfig, ReviewerServiceConfig } from './identities';
export * from './load';
export * from './parse';
export { ConfigError, type ConfigProblem } from './problems';
export { configJsonSchema } from './sections';
export { NO_ACCOUNT, OIDC_PREFIX, type OidcConfig } from './oidc';
