import type { z } from 'zod';
import { conform } from './conform';
import { readConfigText } from './load';
import { ConfigError, type Path, Problems } from './problems';
import { readYaml } from './yaml-source';

export type { Path };

/** Any YAML or JSON file that people write, read as the configuration is. */
export interface Document {
  value: unknown;
  /** Reads a part of the file by a schema, and notes each fault. */
  read<S extends z.ZodType>(schema: S, value: unknown, path: Path): z.output<S> | undefined;
  fault(path: Path, message: string): void;
  lineOf(path: Path): number;
  /** Throws a ConfigError that lists the faults, if there are any. */
  finish(): void;
}

export function readDocument(file: string): Document {
  const { value, locate, typedAt, duplicates } = readYaml(readConfigText(file), file);
  const problems = new Problems(locate);
  return {
    value,
    read: (schema, part, path) => conform(schema, part, path, { problems, typedAt, placeholders: () => 'text' }),
    fault: (path, message) => problems.add(path, message),
    lineOf: (path) => locate(path, 'key').line,
    finish() {
      const found = [...duplicates, ...problems.found];
      if (found.length > 0) throw new ConfigError(file, found);
    },
  };
}
