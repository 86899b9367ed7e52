import { type Config, type Document, type Path, readDocument } from '@deedgate/config';
import { isJsonObject, type JsonObject } from '@deedgate/contracts';
import { didYouMean } from '@deedgate/rules';
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { type Placed, type Scenario, type ScenarioEntry, ScenarioFile, type Step, STEPS, Trace } from './format';

/** Reads one scenario file, and checks its names against the configuration. */
class Reader {
  private readonly document: Document;

  constructor(
    private readonly file: string,
    private readonly config: Config,
  ) {
    this.document = readDocument(file);
  }

  scenarios(): Scenario[] {
    const { document } = this;
    const written = Object.entries(isJsonObject(document.value) ? document.value : {});
    const top = document.read(ScenarioFile, Object.fromEntries(written.filter(([key]) => !key.startsWith('x-'))), []);
    document.finish();
    if (!top) throw new Error(`${this.file} holds no scenarios`);
    this.checkSetting(top, []);
    const scenarios = top.scenarios.map((entry, index) => this.scenario(entry, top, ['scenarios', index]));
    document.finish();
    return scenarios;
  }

  private scenario(entry: ScenarioEntry, top: Omit<ScenarioEntry, 'name'>, path: Path): Scenario {
    const { document, config } = this;
    this.checkSetting(entry, path);
    if (entry.effects === null) document.fault([...path, 'effects'], 'List the effects, or write "effects: []".');
    entry.effects?.forEach(({ tool }, index) => this.checkTool(tool, [...path, 'effects', index, 'tool']));
    const ids: string[] = [];
    const steps = (entry.steps ?? []).flatMap((step, index) => this.step(step, ids, [...path, 'steps', index]) ?? []);
    const trace = entry.trace === undefined ? undefined : this.trace(entry.trace, [...path, 'trace']);

    const agent =
      entry.agent ?? trace?.agent ?? top.agent ?? (config.agents.size === 1 ? [...config.agents.keys()][0] : '');
    if (!agent) document.fault(path, 'Say which agent asks, with "agent:" here or at the top of the file.');
    if (!entry.steps === !entry.trace) document.fault(path, 'A scenario has either "steps" or a "trace".');
    else if (
      steps.length === entry.steps?.length &&
      entry.effects === undefined &&
      !steps.some((step) => 'expect' in step)
    )
      document.fault(path, 'This scenario checks nothing. Give a step an "expect", or list its "effects".');
    return {
      name: entry.name,
      file: this.file,
      line: document.lineOf(path),
      agent: agent ?? '',
      user: entry.user ?? trace?.user ?? top.user,
      now: entry.now ?? top.now,
      scripts: [entry.tools, top.tools],
      steps,
      trace,
      effects: entry.effects ? { list: entry.effects, line: document.lineOf([...path, 'effects']) } : undefined,
    };
  }

  /** `ids` gathers the names of the calls so far, with an empty one for each call that has none. */
  private step(written: JsonObject, ids: string[], path: Path): Placed<Step> | undefined {
    const { document, config } = this;
    const schema = Object.entries(STEPS).find(([key]) => Object.hasOwn(written, key))?.[1];
    if (!schema) return void document.fault(path, `A step needs one of these keys: ${Object.keys(STEPS).join(', ')}.`);
    const step = document.read(schema, written, path);
    if (!step) return undefined;

    this.checkSetting('call' in step ? { agent: step.agent } : 'tools' in step ? step : {}, path);
    if ('call' in step) {
      if (step.id && ids.includes(step.id)) document.fault([...path, 'id'], 'An earlier call has this id.');
      ids.push(step.id ?? '');
    }
    if ('check' in step) this.checkName('earlier call', step.check, ids, [...path, 'check']);
    if ('by' in step) {
      const everyone = [config.people, config.reviewer_services, config.agents].flatMap((names) => [...names.keys()]);
      this.checkName('person', step.by, everyone, [...path, 'by']);
      if (step.action) this.checkName('earlier call', step.action, ids, [...path, 'action']);
      else if (ids.length === 0) document.fault(path, 'No call comes before this step.');
    }
    return { ...step, line: document.lineOf(path) };
  }

  private trace(name: string, path: Path) {
    const file = isAbsolute(name) ? name : join(dirname(this.file), name);
    if (!existsSync(file)) return void this.document.fault(path, `There is no file ${file}.`);
    const saved = readDocument(file);
    const trace = saved.read(Trace, saved.value, []);
    saved.finish();
    if (!trace) throw new Error(`${file} holds no trace`);
    const calls = trace.tool_calls.map((call, index) => ({ ...call, line: saved.lineOf(['tool_calls', index]) }));
    return { file, calls, agent: trace.agent, user: trace.user_id };
  }

  private checkSetting({ agent, tools }: Partial<Pick<ScenarioEntry, 'agent' | 'tools'>>, path: Path): void {
    if (agent !== undefined) this.checkName('agent', agent, [...this.config.agents.keys()], [...path, 'agent']);
    for (const tool of Object.keys(tools ?? {})) this.checkTool(tool, [...path, 'tools', tool]);
  }

  private checkTool(name: string, path: Path): void {
    this.checkName('tool', name, Object.keys(this.config.rulebook.tools), path);
  }

  private checkName(what: string, name: string, known: string[], path: Path): void {
    if (!known.includes(name)) this.document.fault(path, `There is no ${what} "${name}".${didYouMean(name, known)}`);
  }
}

/** Throws an error that names the line of each fault. */
export const readScenarios = (file: string, config: Config): Scenario[] => new Reader(file, config).scenarios();
