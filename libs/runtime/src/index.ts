export * from './answer';
export * from './paging';
export * from './runtime';
export * from './sweep';
export * from './watcher';
export * from './together';
