export { ActionClient, type RequestOptions, type WaitOptions } from './action-client';
export * from './agent-client';
export * from './agent-run';
export * from './auditor-client';
export * from './gate-client';
export { GateError, type Reply } from './gate-error';
export { ReviewerClient, type Seen, type VoteOptions } from './reviewer-client';
