export * from './authenticator';
export * from './route';
export * from './route-guard';
export * from './browser';
export * from './issuer';
export * from './people';
export * from './sessions';
export * from './tickets';
