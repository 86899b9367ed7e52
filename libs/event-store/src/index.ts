export * from './port';
export * from './open';
export { backupSqliteStore } from './sqlite/backup';
