import { z } from 'zod';
import type { ConnectorConfig } from '../connectors';
import { GITHUB_TOOLS } from './github';
import type { Preset } from './preset';
import { SLACK_TOOLS } from './slack';
import { SMTP_TOOLS } from './smtp';
import { STRIPE_TOOLS } from './stripe';

export { GITHUB_TOOLS, SLACK_TOOLS, SMTP_TOOLS, STRIPE_TOOLS };
export { escapeSlackText } from './slack';
export { messageIdOf, smtpOptions } from './smtp';

const PRESETS: Partial<Record<ConnectorConfig['type'], Record<string, Preset>>> = {
  github: GITHUB_TOOLS,
  slack: SLACK_TOOLS,
  smtp: SMTP_TOOLS,
  stripe: STRIPE_TOOLS,
};

/** The tools that a connector brings with it, by name, as they would be written in YAML. */
export function presetTools(connectorName: string, connectorType: ConnectorConfig['type']): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(PRESETS[connectorType] ?? {}).map(([name, { input, ...tool }]) => [
      name,
      { connector: connectorName, ...tool, input: { ...z.toJSONSchema(input, { io: 'input' }) } },
    ]),
  );
}
