export * from './cel';
export * from './patterns';
export * from './patterns-suggest';
export * from './payload-schema';
