export * from './connectors';
export * from './presets';
