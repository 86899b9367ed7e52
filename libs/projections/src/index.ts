export * from './open-actions';
export * from './projections';
export * from './runner';
