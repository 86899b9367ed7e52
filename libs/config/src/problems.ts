export type Path = readonly (string | number)[];

export interface Position {
  line: number;
  column: number;
}
export interface ConfigProblem extends Position {
  message: string;
}

export class ConfigError extends Error {
  override readonly name = 'ConfigError';
  readonly problems: readonly ConfigProblem[];

  constructor(fileName: string, problems: readonly ConfigProblem[]) {
    const sorted = problems.toSorted((a, b) => a.line - b.line || a.column - b.column);
    super(sorted.map(({ line, column, message }) => `${fileName}:${line}:${column}: ${message}`).join('\n'));
    this.problems = sorted;
  }
}

/** An error about the file as a whole. */
export const fileError = (fileName: string, message: string) =>
  new ConfigError(fileName, [{ line: 1, column: 1, message }]);

export const label = (path: Path) =>
  path.map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${key}`)).join('') || 'The file';

/** Gathers problems, so that one run shows them all. */
export class Problems {
  readonly found: ConfigProblem[] = [];
  private readonly faulty = new Set<string>();

  constructor(private readonly locate: (path: Path, part: 'key' | 'value') => Position) {}

  add(path: Path, message: string, part: 'key' | 'value' = 'value'): void {
    this.found.push({ ...this.locate(path, part), message });
  }

  /** Notes a value that is in the file but could not be read, so that nothing calls it missing as well. */
  markUnreadable(path: Path): void {
    this.faulty.add(JSON.stringify(path));
  }

  isUnreadable(path: Path): boolean {
    return path.some((_, index) => this.faulty.has(JSON.stringify(path.slice(0, index + 1))));
  }

  addMissing(path: Path, message: string): void {
    if (!this.isUnreadable(path)) this.add(path, message);
  }
}
