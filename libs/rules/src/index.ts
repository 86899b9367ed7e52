export * from './cel';
export * from './patterns';
export * from './patterns-suggest';
export * from './payload-schema';
export * from './judge';
export * from './limits';
export * from './tool-rules';
export * from './tool-scope';
