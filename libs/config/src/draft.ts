import {
  DenialRule,
  Grant,
  isJsonObject,
  type JsonObject,
  LimitRule,
  ReviewRule,
  Rulebook,
  Tool,
  ToolName,
} from '@deedgate/contracts';
import { z } from 'zod';
import { conform, type Reading } from './conform';
import { ConnectorConfig } from './connectors';
import type { Directory } from './directory';
import { mergePresets } from './presets-merge';
import type { Path, Problems } from './problems';

export interface DraftTool {
  name: string;
  tool: Tool;
  path: Path;
  fromPreset: boolean;
}
export interface DraftRule<R> {
  rule: R;
  path: Path;
}

/** The readable parts of a rulebook, each with its place. Lists of names also hold the unreadable entries. */
export interface Draft {
  tools: Map<string, DraftTool>;
  grants: DraftRule<Grant>[];
  denials: DraftRule<DenialRule>[];
  reviews: DraftRule<ReviewRule>[];
  limits: DraftRule<LimitRule>[];
  max_waiting: number | undefined;
  runs: Rulebook['runs'] | undefined;
  names: { tools: string[]; agents: string[]; connectors: string[] };
  ambiguousTools: Map<string, string>;
}

/** What the cross-checks work on. */
export interface Checking extends Draft {
  directory: Directory;
  /** False when somebody's roles could not be read, so that no role can be called unheld. */
  rolesAreKnown: boolean;
  problems: Problems;
}

const Items = z.array(z.unknown()).default([]);
const PolicyOutline = Rulebook.shape.policy
  .unwrap()
  .extend({ grants: Items, denials: Items, reviews: Items, limits: Items });
const ToolsOutline = z.record(ToolName, z.custom<JsonObject[string]>());
const CONNECTOR_TYPES = ConnectorConfig.options.map((option) => option.shape.type.value);

export const entriesOf = (section: unknown) => Object.entries(isJsonObject(section) ? section : {});

export function draftOf(file: JsonObject, reading: Reading): Draft {
  const written = conform(ToolsOutline, file.tools ?? {}, ['tools'], reading) ?? {};
  const { entries, ambiguous } = mergePresets(written, connectorTypes(file.connectors), reading.problems);
  const tools = new Map<string, DraftTool>();
  for (const [name, { definition, fromPreset }] of entries) {
    const path = ['tools', name];
    const tool = conform(Tool, definition, path, reading);
    if (tool) tools.set(name, { name, tool, path, fromPreset });
  }
  const policy = conform(PolicyOutline, file.policy ?? {}, ['policy'], reading);
  const rules = <S extends z.ZodType>(kind: 'grants' | 'denials' | 'reviews' | 'limits', schema: S) =>
    (policy?.[kind] ?? []).flatMap((item, index) => {
      const path = ['policy', kind, index];
      const rule = conform(schema, item, path, reading);
      return rule ? [{ rule, path }] : [];
    });
  const namesIn = (section: unknown) => entriesOf(section).map(([name]) => name);
  return {
    tools,
    grants: rules('grants', Grant),
    denials: rules('denials', DenialRule),
    reviews: rules('reviews', ReviewRule),
    limits: rules('limits', LimitRule),
    max_waiting: policy?.max_waiting,
    runs: conform(Rulebook.shape.runs, file.runs ?? {}, ['runs'], reading),
    names: {
      tools: [...new Set([...entries.keys(), ...namesIn(file.tools)])],
      agents: namesIn(file.agents),
      connectors: namesIn(file.connectors),
    },
    ambiguousTools: ambiguous,
  };
}

/** Read from the file itself, since every process must find the same presets, with or without the secrets. */
function connectorTypes(section: unknown): Map<string, ConnectorConfig['type']> {
  const types = new Map<string, ConnectorConfig['type']>();
  for (const [name, entry] of entriesOf(section)) {
    const typed = isJsonObject(entry) && typeof entry.type === 'string' ? entry.type.trim().toLowerCase() : '';
    const type = CONNECTOR_TYPES.find((known) => known === typed);
    if (type) types.set(name, type);
  }
  return types;
}

export function rulebookOf({ tools, grants, denials, reviews, limits, max_waiting, runs }: Draft): Rulebook {
  const lists = Object.entries({ grants, denials, reviews, limits });
  return Rulebook.parse({
    tools: Object.fromEntries(Array.from(tools, ([name, { tool }]) => [name, tool])),
    policy: { ...Object.fromEntries(lists.map(([kind, list]) => [kind, list.map(({ rule }) => rule)])), max_waiting },
    runs,
  });
}
