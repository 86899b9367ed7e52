import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { ROOT } from '../process';

const COMPOSE_FILE = join(ROOT, 'docker-compose.yml');

/** The services of docker-compose.yml, with its `${NAME:-default}` and `${NAME:?advice}` filled in. */
export function composeServices(variables) {
  const fill = (_match, name, operator, rest) => {
    if (!variables[name] && operator === '?') throw new Error(`docker-compose.yml needs ${name}`);
    return variables[name] ?? rest;
  };
  const text = readFileSync(COMPOSE_FILE, 'utf8').replace(/\$\{(\w+):([-?])([^}]*)\}/g, fill);
  return parse(text, { merge: true }).services;
}

/**
 * What a container would run, as a process here. `local` maps the container's programs, addresses and paths to this
 * machine's, and `files` holds the variables of each env_file.
 */
export function asProcess({ command, environment = {}, env_file = [] }, local, files = {}) {
  const names = Object.keys(local).sort((a, b) => b.length - a.length);
  const pattern = new RegExp(names.map((name) => name.replace(/[.?]/g, '\\$&')).join('|'), 'g');
  const translate = (text) => text.replace(pattern, (name) => local[name]);
  const [program, ...args] = command.split(' ');
  const translated = Object.entries(environment).map(([name, value]) => [name, translate(value)]);
  return {
    program,
    args: args.map(translate),
    env: Object.assign({}, ...env_file.map(({ path }) => files[path]), Object.fromEntries(translated)),
  };
}

const FILE_OF_SECTION = {
  agents: 'secrets/callers.env',
  people: 'secrets/callers.env',
  reviewer_services: 'secrets/callers.env',
  connectors: 'secrets/connectors.env',
};

/** Moves a configuration's secrets to the env files that docs/deployment.md names, and leaves variables behind. */
export function withoutSecrets(config) {
  const files = {};
  let count = 0;
  const hide = (file) => (key, value) => {
    if (!['token', 'secret'].includes(key) || typeof value !== 'string') return value;
    const name = `SECRET_${++count}`;
    files[file] = { ...files[file], [name]: value };
    return `\${${name}}`;
  };
  const hidden = { ...config };
  for (const [section, file] of Object.entries(FILE_OF_SECTION)) {
    if (config[section]) hidden[section] = JSON.parse(JSON.stringify(config[section], hide(file)));
  }
  return { config: hidden, files };
}
