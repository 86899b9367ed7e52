export * from './open-actions';
export * from './projections';
export * from './runner';
export { HISTORY_LENGTH } from './open-actions-projection';
