import { Rulebook, type Service } from '@deedgate/contracts';
import { z } from 'zod';
import { AuditConfig } from './audit';
import { ConnectorConfig } from './connectors';
import { Agents, CREDENTIAL_KEYS, People, ReviewerServices } from './identities';
import { NoticesConfig } from './notices';
import { OidcConfig, PublicUrl } from './oidc';

export interface Section<S extends z.ZodType = z.ZodType> {
  schema: S;
  /** The services whose processes fill in its secrets. */
  neededBy: readonly Service[];
  /** The keys that hold its secrets. Left out, the whole section is secret. */
  secrets?: readonly string[];
}

const identity = { neededBy: ['intake', 'review', 'audit'], secrets: CREDENTIAL_KEYS } as const;

/** Everything outside the rulebook. A new section is a row here, and a field that `parseConfig` puts in `Config`. */
export const SECTIONS = {
  agents: { schema: Agents, ...identity },
  people: { schema: People, ...identity },
  reviewer_services: { schema: ReviewerServices, ...identity },
  connectors: { schema: z.record(z.string().min(1).max(128), ConnectorConfig).default({}), neededBy: ['execution'] },
  audit: { schema: AuditConfig, neededBy: ['audit'] },
  url: { schema: PublicUrl, neededBy: [], secrets: [] },
  oidc: { schema: OidcConfig, neededBy: ['review'], secrets: ['client_secret'] },
  notices: { schema: NoticesConfig, neededBy: ['review'] },
} satisfies Record<string, Section>;

export const ConfigFile = z.strictObject({
  ...Object.fromEntries(Object.entries(SECTIONS).map(([name, { schema }]) => [name, schema])),
  ...Rulebook.shape,
});

/** For editors. It describes the usual spelling of each key; the loader accepts a little more, and checks much more. */
export function configJsonSchema(): Record<string, unknown> {
  const schema = z.toJSONSchema(ConfigFile, {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
    override({ jsonSchema, path }) {
      if (path[1] === 'tools' && path.length === 3) delete jsonSchema.required; // A preset may supply them.
      if (jsonSchema.description?.includes('CEL')) Object.assign(jsonSchema, { type: ['string', 'number', 'boolean'] });
      if (!Object.hasOwn(SECTIONS, String(path[1])) || !(jsonSchema.pattern ?? jsonSchema.format)) return;
      const { pattern, format } = jsonSchema;
      delete jsonSchema.pattern;
      delete jsonSchema.format;
      jsonSchema.anyOf = [{ ...(pattern && { pattern }), ...(format && { format }) }, { pattern: '\\$\\{' }];
    },
  });
  return { ...schema, title: 'Deedgate configuration', patternProperties: { '^x-': {} } };
}
