export { ActionClient, type RequestOptions, type WaitOptions } from './action-client';
export * from './gate-client';
export { GateError } from './gate-error';
export * from './reviewer-client';
