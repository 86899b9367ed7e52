import { isJsonObject, type JsonObject, Reversibility, Risk } from '@deedgate/contracts';
import type { ConnectorConfig } from './connectors';
import { presetTools } from './presets';
import { label, type Path, type Problems } from './problems';

interface ToolEntry {
  /** As it would be written in YAML. */
  definition: unknown;
  fromPreset: boolean;
}

interface Preset {
  name: string;
  connector: string;
  operation: string;
  definition: JsonObject;
}

export interface MergedTools {
  entries: Map<string, ToolEntry>;
  /** Why a name that several connectors bring is no tool. */
  ambiguous: Map<string, string>;
}

/** The file's tools, laid over those that its connectors bring. */
export function mergePresets(
  written: JsonObject,
  connectorTypes: Map<string, ConnectorConfig['type']>,
  problems: Problems,
): MergedTools {
  const presets = [...connectorTypes].flatMap(([connector, type]) => presetsOf(connector, type));
  const ambiguous = ambiguousNames(presets);
  const chosen = new Map<string, { preset?: Preset; own?: unknown }>();
  for (const preset of presets) if (!ambiguous.has(preset.name)) chosen.set(preset.name, { preset });
  for (const [name, own] of Object.entries(written)) {
    const clash = isJsonObject(own) && own.connector !== undefined ? undefined : ambiguous.get(name);
    if (clash) problems.add(['tools', name], clash);
    else chosen.set(name, { own, preset: presetUnder(name, isJsonObject(own) ? own : {}, presets) });
  }

  /** A preset's reads and undo must reach its own connector, whatever their usual names now stand for. */
  function helperName(connector: string, name: unknown): unknown {
    const preset = presets.find((other) => other.connector === connector && other.name === name);
    if (!preset || chosen.get(preset.name)?.preset === preset) return name;
    const qualified = `${connector.replace(/[^\w.-]/g, '_')}.${preset.name}`;
    if (!chosen.has(qualified)) chosen.set(qualified, { preset });
    return qualified;
  }

  const entries = new Map<string, ToolEntry>();
  // The loop also visits the helpers that it adds.
  for (const [name, { preset, own }] of chosen) {
    if (!preset || !(own === undefined || own === null || isJsonObject(own))) {
      entries.set(name, { definition: own, fromPreset: false });
      continue;
    }
    const base: Record<string, unknown> = { ...preset.definition };
    if (name !== preset.name) base.operation = preset.operation;
    for (const key of ['observe', 'verify', 'undo']) {
      const call = base[key];
      if (isJsonObject(call) && call.tool) base[key] = { ...call, tool: helperName(preset.connector, call.tool) };
    }
    if (own) refuseLooser(preset.definition, own, ['tools', name], problems);
    entries.set(name, { definition: overlay(base, own ?? {}), fromPreset: true });
  }
  return { entries, ambiguous };
}

function presetsOf(connector: string, type: ConnectorConfig['type']): Preset[] {
  return Object.entries(presetTools(connector, type)).flatMap(([name, definition]) => {
    if (!isJsonObject(definition)) return [];
    const operation = typeof definition.operation === 'string' ? definition.operation : name;
    return [{ name, connector, operation, definition }];
  });
}

function ambiguousNames(presets: Preset[]): Map<string, string> {
  const advice = new Map<string, string>();
  for (const { name, operation } of presets) {
    const owners = presets.filter((other) => other.name === name).map(({ connector }) => connector);
    if (owners.length < 2) continue;
    const example = `${owners[0]}_${name}: { connector: ${owners[0]}, operation: ${operation} }`;
    advice.set(
      name,
      `The connectors ${owners.join(' and ')} each bring "${name}". Name yours under tools, as in ${example}.`,
    );
  }
  return advice;
}

/** The operation decides before the name, so that no spelling gives a built-in operation a lower risk. */
function presetUnder(name: string, { connector, operation }: JsonObject, presets: Preset[]): Preset | undefined {
  const owner = typeof connector === 'number' ? String(connector) : connector;
  const namesake = presets.find((preset) => preset.name === name && (owner ?? preset.connector) === preset.connector);
  const wanted = operation ?? namesake?.operation ?? name;
  if (namesake?.operation === wanted) return namesake;
  return presets.find((preset) => preset.connector === (owner ?? namesake?.connector) && preset.operation === wanted);
}

function overlay(base: Record<string, unknown>, own: JsonObject): Record<string, unknown> {
  const merged = {
    ...base,
    ...Object.fromEntries(Object.entries(own).filter(([key, value]) => value !== null || !(key in base))),
  };
  if (isJsonObject(base.review) && isJsonObject(own.review)) merged.review = { ...base.review, ...own.review };
  return merged;
}

function refuseLooser(preset: JsonObject, own: JsonObject, path: Path, problems: Problems): void {
  const scales: Record<string, unknown[]> = { risk: Risk.options, reversibility: Reversibility.options };
  for (const [key, scale] of Object.entries(scales)) {
    const [builtIn, value] = [scale.indexOf(preset[key]), own[key]];
    const asked = typeof value === 'string' ? scale.indexOf(value.trim().toLowerCase()) : -1;
    if (asked < 0 || asked >= builtIn) continue;
    const allowed = scale.slice(builtIn).join(' or ');
    const at = [...path, key];
    problems.add(at, `${label(at)} is less strict than the built-in tool's. Remove it, or write ${allowed}.`);
  }
}
