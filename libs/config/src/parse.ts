import { isJsonObject, type JsonObject, type Rulebook, type Service } from '@deedgate/contracts';
import { z } from 'zod';
import type { AuditConfig } from './audit';
import { defaultPresetRoles } from './check-roles';
import { crossCheck } from './check-rulebook';
import { conform, type Reading } from './conform';
import type { ConnectorConfig } from './connectors';
import { directoryOf } from './directory';
import { draftOf, entriesOf, rulebookOf } from './draft';
import { type Identities, identitiesOf } from './identities';
import { checkNoticeRoles, type NoticesConfig } from './notices';
import { checkNames, type OidcConfig } from './oidc';
import type { Env } from './placeholders';
import { ConfigError, fileError, Problems } from './problems';
import { ConfigFile, type Section, SECTIONS } from './sections';
import { readYaml } from './yaml-source';

export interface Config extends Identities {
  rulebook: Rulebook;
  /** Empty in a process that does not host execution. */
  connectors: Map<string, ConnectorConfig>;
  /** Without keys in a process that does not host audit. */
  audit: AuditConfig;
  url?: string;
  oidc?: OidcConfig;
  /** Empty in a process that does not host review. */
  notices: NoticesConfig;
}

export interface ConfigOptions {
  env: Env;
  /** The services that this process hosts. It resolves their secrets and no others. */
  services: readonly Service[];
}

const Headings = z.strictObject(
  Object.fromEntries(Object.keys(ConfigFile.shape).map((key) => [key, z.unknown().optional()])),
);

/** Throws a ConfigError that lists every problem. */
export function parseConfig(text: string, { fileName, env, services }: ConfigOptions & { fileName: string }): Config {
  const { value: file, locate, typedAt, duplicates } = readYaml(text, fileName);
  if (!isJsonObject(file)) {
    throw fileError(fileName, 'The file has no sections, such as "agents:" and "tools:". "deedgate init" writes them.');
  }
  const problems = new Problems(locate);
  const reading: Reading = { problems, typedAt, placeholders: () => 'text' };
  // A top-level key that starts with "x-" is a place for YAML anchors.
  conform(Headings, Object.fromEntries(entriesOf(file).filter(([key]) => !key.startsWith('x-'))), [], reading);

  const needs = ({ neededBy }: Section) => neededBy.some((service) => services.includes(service));
  const read = <S extends z.ZodType>(name: keyof typeof SECTIONS, section: Section<S>) =>
    conform(section.schema, file[name] ?? undefined, [name], {
      ...reading,
      placeholders(path) {
        const secret = section.secrets?.some((key) => path.includes(key)) ?? true;
        return (secret ? needs(section) : services.length > 0) ? env : 'leave out';
      },
    });

  const agents = read('agents', SECTIONS.agents);
  const people = read('people', SECTIONS.people);
  const reviewer_services = read('reviewer_services', SECTIONS.reviewer_services);
  const connectors = read('connectors', SECTIONS.connectors);
  const audit = read('audit', SECTIONS.audit);
  const url = read('url', SECTIONS.url);
  const oidc = read('oidc', SECTIONS.oidc);
  const notices = read('notices', SECTIONS.notices) ?? {};
  const identities = identitiesOf({ agents, people, reviewer_services }, needs(SECTIONS.agents), problems);
  checkNames(identities, oidc, problems);
  checkUrlIsGiven(file, problems);

  const draft = draftOf(file, reading);
  const checking = {
    ...draft,
    problems,
    directory: directoryOf({ ...identities, oidc }),
    rolesAreKnown: rolesAreKnown(file, problems),
  };
  defaultPresetRoles(checking);
  crossCheck(checking);
  checkNoticeRoles(notices, checking);
  if (problems.found.length + duplicates.length > 0)
    throw new ConfigError(fileName, [...duplicates, ...problems.found]);
  return {
    ...identities,
    url,
    oidc,
    notices: needs(SECTIONS.notices) ? notices : {},
    rulebook: rulebookOf(draft),
    audit: audit && needs(SECTIONS.audit) ? audit : { signing_key: [] },
    connectors: new Map(needs(SECTIONS.connectors) ? Object.entries(connectors ?? {}) : []),
  };
}

function rolesAreKnown(file: JsonObject, problems: Problems): boolean {
  return ['people', 'reviewer_services', 'oidc'].every(
    (section) =>
      !problems.isUnreadable([section]) &&
      entriesOf(file[section]).every(([name]) => !problems.isUnreadable([section, name, 'roles'])),
  );
}

function checkUrlIsGiven(file: JsonObject, problems: Problems): void {
  const mend = 'needs the address at which people reach the gate. Add "url:" at the top.';
  for (const section of ['oidc', 'notices']) {
    if (file[section] && !file['url']) problems.add([section], `${section} ${mend}`, 'key');
  }
}
