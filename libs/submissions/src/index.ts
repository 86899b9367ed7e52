export * from './submission-desk';
