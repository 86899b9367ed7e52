export * from './authenticator';
export * from './route';
export * from './route-guard';
