import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { fileError } from './problems';
import { type Config, type ConfigOptions, parseConfig } from './parse';
import { MAX_FILE_BYTES, TOO_LARGE } from './yaml-source';

/** Reads a configuration file, and the `.env` beside it for variables that `env` lacks. Throws a ConfigError. */
export function loadConfig(file: string, { env, services }: ConfigOptions): Config {
  const text = readConfigText(file);
  const envFile = join(dirname(file), '.env');
  const hasEnvFile = services.length > 0 && existsSync(envFile) && !statSync(envFile).isDirectory();
  const saved = hasEnvFile ? parseEnv(readConfigText(envFile).replaceAll('\r\n', '\n')) : {};
  const set = Object.entries(env).filter(([, value]) => value !== undefined);
  const config = parseConfig(text, { fileName: file, services, env: { ...saved, ...Object.fromEntries(set) } });
  for (const connector of config.connectors.values()) {
    if (connector.type === 'mcp' && connector.cwd) connector.cwd = resolve(dirname(file), connector.cwd);
  }
  return config;
}

const READ_ERRORS: Record<string, string> = {
  ENOENT: 'There is no such file. Check the path, or write one with "deedgate init".',
  EISDIR: 'This is a directory. Name the file in it.',
  EACCES: 'This user may not read the file. Check its owner and mode.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'The file is not UTF-8 text. Save it as UTF-8.',
};

/** A file's text, within the size limit. Throws a ConfigError. */
export function readConfigText(file: string): string {
  try {
    if (statSync(file).size <= MAX_FILE_BYTES)
      return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const code = typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : '';
    throw fileError(file, READ_ERRORS[code] ?? `The file cannot be read (${code}). Check the path.`);
  }
  throw fileError(file, TOO_LARGE);
}
