export * from './answer';
export * from './runtime';
export * from './sweep';
export * from './watcher';
