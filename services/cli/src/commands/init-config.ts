import { type JsonObject, textPieces } from '@deedgate/contracts';
import type { McpServer } from '@deedgate/execution';
import { stringify } from 'yaml';
import { asJson } from '../terminal-text';

export const AGENT_TOKEN = 'DEEDGATE_AGENT_TOKEN';
export const PERSON_TOKEN = 'DEEDGATE_MY_TOKEN';

export interface PlannedTool {
  name: string;
  /** The server's own name for it, where the gate cannot use that. */
  operation?: string;
  description?: string;
  input: JsonObject;
  reads: boolean;
}

/** What `init` writes. The server's entry names its secrets as `${NAME}`. */
export interface Plan {
  server: McpServer;
  tools: PlannedTool[];
  secrets: Record<string, string>;
  files: Record<string, string>;
}

/** YAML at a depth. A hidden character is written as an escape, so that whoever reads the file sees it. */
function block(value: object, depth: number): string {
  const hides = textPieces(JSON.stringify(value)).some(({ label }) => label);
  const text = hides
    ? Object.entries(value)
        .flatMap(([key, item]) => (item === undefined ? [] : `${key}: ${asJson(item).replaceAll(/\n */g, ' ')}`))
        .join('\n')
    : stringify(value, { lineWidth: 0, blockQuote: false, aliasDuplicateObjects: false, compat: 'yaml-1.1' }).trimEnd();
  return text.replace(/^/gm, '  '.repeat(depth));
}

const READ = `    risk: internal-read
    untrusted: true`;
const EFFECT = `    risk: external-side-effect
    reversibility: irreversible
    review: { role: reviewer, own_user: true }`;

function toolEntry({ name, operation, description, input, reads }: PlannedTool): string {
  return [
    `  ${stringify(name, { compat: 'yaml-1.1' }).trim()}:`,
    block({ description, connector: 'server', operation }, 2),
    reads ? READ : EFFECT,
    '    timeout: 45s',
    block({ input }, 2),
  ].join('\n');
}

export const configText = ({
  server,
  tools,
}: Plan) => `# Deedgate, set up for one person. After a change, run "deedgate config check" and restart the gate.
# Secrets are in the .env file beside this one.

agents:
  my-agent:
    boundary: effect-bearing # or review-only (it only proposes), or support-only (it only reads)
    user: me # whom it acts for
    token: "\${${AGENT_TOKEN}}"

people:
  me:
    roles: [reviewer, operator, auditor] # operators halt and undo; auditors read the log
    token: "\${${PERSON_TOKEN}}" # keep this one from the agent: whoever has it can approve

connectors:
  server:
${block({ type: 'mcp', ...server, ...(server.command && { cwd: '.' }) }, 2)}

policy:
  grants: # nothing is allowed without one
    - { id: all-tools, agents: [my-agent], tools: ["*"] }

# A read runs at once. It has "risk: internal-read", and neither "reversibility" nor "review".
#   "untrusted: true" says that outsiders may have written what it returns: effects after it then need a person.
# An irreversible effect waits until you approve and release it. "own_user" lets you decide for your own agent.
#   To let an effect run by itself, make it "reversible" and give it an "undo".
tools:
${tools.map(toolEntry).join('\n\n')}
`;
