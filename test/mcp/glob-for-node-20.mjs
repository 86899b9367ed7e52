// The conformance program imports `globSync`, which Node 20 lacks, for a command that these tests do not use.
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const FS = "data:text/javascript,export * from 'node:fs'; export const globSync = undefined;";

export const resolve = (specifier, context, next) =>
  next(specifier === 'fs' && context.parentURL.includes('/conformance/dist/') ? FS : specifier, context);

if (isMainThread) register(import.meta.url);
