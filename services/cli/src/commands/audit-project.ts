import { auditRoutes, isJsonObject, jsonIn } from '@deedgate/contracts';
import { type Chunks, linesOf } from '@deedgate/log-proof';
import { createReadStream } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { connect } from '../client';
import { print } from '../terminal';
import { asJson } from '../terminal-text';
import { bodyOf } from './audit-download';

const callable = z.custom<(...values: unknown[]) => unknown>((value) => typeof value === 'function');
const Projection = z.object({ initial: z.unknown(), reduce: callable, result: callable.optional() });
const Module = z.union([z.object({ default: Projection }).transform((module) => module.default), Projection]);

/** JSON would print a Map or a Set as `{}`, and lose the answer. */
function plain(_: string, value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}

/** The file is the auditor's own code, so it runs here and never in the gate. */
export async function project(file: string, exportFile?: string): Promise<void> {
  const { data: projection } = Module.safeParse(await import(pathToFileURL(file).href));
  if (!projection) throw new Error(`${file} must export "initial" and a function "reduce(state, event)"`);
  const chunks: Chunks =
    exportFile === undefined
      ? bodyOf(await connect().stream(auditRoutes.downloadEvents))
      : createReadStream(exportFile);

  let state = projection.initial;
  let ended = exportFile === undefined;
  for await (const lines of linesOf(chunks)) {
    for (const { number, bytes } of lines) {
      const event = jsonIn(bytes.toString());
      if (!isJsonObject(event) || typeof event.type !== 'string')
        throw new Error(`Line ${number} is not an event in UTF-8 JSON`);
      if (event.type === 'checkpoint') ended = true;
      else {
        try {
          state = (await projection.reduce(state, event)) ?? state;
        } catch (cause) {
          throw new Error(`${file} failed at event ${number} (${event.type}): ${String(cause)}`, { cause });
        }
      }
    }
  }
  if (!ended) throw new Error(`${exportFile} has no checkpoint, so it is not a whole export`);
  const result: unknown = projection.result ? await projection.result(state) : state;
  print(asJson(JSON.parse(JSON.stringify(result ?? null, plain))));
}
