import { hasEffect, SUPPORT_RESULT } from '@deedgate/contracts';
import { compilePayloadSchema, didYouMean } from '@deedgate/rules';
import { checkExpression, type Place, type Stage } from './check-expression';
import type { Checking, DraftTool } from './draft';
import { label, type Path, type Problems } from './problems';

const RESERVED_NAMES = [SUPPORT_RESULT, 'deedgate_status', 'deedgate_cancel'];

export function checkTools(checking: Checking): void {
  const { problems, names } = checking;
  for (const entry of checking.tools.values()) {
    const { name, tool, path } = entry;
    if (RESERVED_NAMES.includes(name))
      problems.add(path, `The gate itself has a tool named "${name}". Rename this one.`);
    if (!names.connectors.includes(tool.connector)) {
      const mend = didYouMean(tool.connector, names.connectors) || ' Add it under connectors.';
      problems.add([...path, 'connector'], `${label(path)} names an unknown connector "${tool.connector}".${mend}`);
    }
    checkInput(entry, problems);
    checkReversibility(entry, problems);
    checkCalls(entry, checking);
    checkToolExpressions(entry, problems);
  }
}

export function unknownTool(name: string, path: Path, { ambiguousTools, names }: Checking): string {
  const mend = didYouMean(name, names.tools) || ' Add it under tools.';
  return ambiguousTools.get(name) ?? `${label(path)} names an unknown tool "${name}".${mend}`;
}

function checkInput({ tool, path }: DraftTool, problems: Problems): void {
  const at = [...path, 'input'];
  if (![tool.input.type ?? 'object'].flat().includes('object')) {
    problems.add(
      [...at, 'type'],
      `${label(at)} must describe an object, as every payload is one. Write "type: object".`,
    );
  }
  try {
    compilePayloadSchema(tool.input);
  } catch (error) {
    problems.add(at, `${label(at)} is not a usable JSON Schema: ${error instanceof Error ? error.message : ''}`);
  }
}

function checkReversibility({ tool, path }: DraftTool, problems: Problems): void {
  const { risk, reversibility, undo } = tool;
  const missing = (key: string, message: string) => problems.addMissing([...path, key], `${label(path)} ${message}`);
  if (!hasEffect(risk)) {
    for (const key of ['reversibility', 'undo', 'verify'] as const) {
      const message = `${label(path)} only reads (${risk}), so "${key}" does not apply. Remove it, or raise the risk.`;
      if (tool[key]) problems.add([...path, key], message, 'key');
    }
  } else if (!reversibility) {
    missing('reversibility', 'has an effect but no "reversibility". Add reversible, compensatable or irreversible.');
  } else if (reversibility === 'reversible' && !(undo && 'tool' in undo)) {
    missing('undo', 'is reversible but has no undo tool. Add "undo: { tool, args }", or make it compensatable.');
  } else if (reversibility === 'compensatable' && !undo) {
    missing('undo', 'is compensatable but has no undo. Add "undo: { tool, args }" or "undo: { manual: what to do }".');
  }
}

function checkCalls({ tool, path }: DraftTool, checking: Checking): void {
  const { problems, tools, names } = checking;
  if (tool.observe && !tool.resource) {
    const mend = `Add one that names what is observed, such as resource: "'order:' + args.id".`;
    problems.addMissing([...path, 'resource'], `${label(path)} has "observe" but no "resource". ${mend}`);
  }
  for (const key of ['observe', 'verify', 'undo'] as const) {
    const call = tool[key];
    if (!call || !('tool' in call)) continue;
    const at = [...path, key, 'tool'];
    const target = tools.get(call.tool)?.tool;
    if (!names.tools.includes(call.tool)) problems.add(at, unknownTool(call.tool, at, checking));
    else if (target && hasEffect(target.risk) !== (key === 'undo')) {
      const fault = key === 'undo' ? 'only reads. Name a tool with an effect' : 'has an effect. Name a tool that reads';
      problems.add(at, `${label(at)} names "${call.tool}", which ${fault}.`);
    }
  }
}

function checkToolExpressions(entry: DraftTool, problems: Problems): void {
  const { resource, summary, failed_when, observe, verify, undo } = entry.tool;
  const check = (source: string | undefined, keys: Path, stage: Stage, gives?: Place['gives']) =>
    checkExpression(source, { path: [...entry.path, ...keys], stage, gives, tools: [entry] }, problems);
  const checkArgs = (key: string, args: Record<string, string> = {}, stage: Stage) =>
    Object.entries(args).forEach(([name, source]) => check(source, [key, 'args', name], stage));
  check(resource, ['resource'], 'request');
  check(summary, ['summary'], 'before');
  check(failed_when, ['failed_when'], 'result', 'bool');
  checkArgs('observe', observe?.args, 'resource');
  check(observe?.missing_when, ['observe', 'missing_when'], 'observed', 'bool');
  checkArgs('verify', verify?.args, 'result');
  check(verify?.when, ['verify', 'when'], 'result', 'bool');
  checkArgs('undo', undo && 'args' in undo ? undo.args : undefined, 'result');
}
