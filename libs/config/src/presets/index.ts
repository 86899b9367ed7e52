import type { ConnectorConfig } from '../connectors';

const PRESETS: Partial<Record<ConnectorConfig['type'], Record<string, object>>> = {};

/** The tools that a connector brings with it, by name, as they would be written in YAML. */
export function presetTools(connectorName: string, connectorType: ConnectorConfig['type']): Record<string, unknown> {
  const tools = Object.entries(PRESETS[connectorType] ?? {});
  return Object.fromEntries(tools.map(([name, tool]) => [name, { connector: connectorName, ...tool }]));
}
