import { Action, allRoutes, JsonObject, ProblemDetails, type Route } from '@deedgate/contracts';
import { z } from 'zod';

const Converted = z.object({
  $defs: JsonObject.optional(),
  items: z.looseObject({ properties: JsonObject.optional(), required: z.array(z.string()).optional() }),
});

/** Turns zod schemas into JSON Schema, and gathers the named ones as a document's components. */
export class Components {
  readonly schemas: Record<string, unknown> = {};

  of(schema: z.ZodType, io: 'input' | 'output'): z.infer<typeof Converted>['items'] {
    // Wrapped, so that a named schema is given as a reference even at the top.
    const converted = z.toJSONSchema(z.array(schema), { io, unrepresentable: 'any' });
    const moved = JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/');
    const { $defs, items } = Converted.parse(JSON.parse(moved));
    Object.assign(this.schemas, $defs);
    return items;
  }
}

function parametersOf({ path, query }: Route, components: Components) {
  const { properties = {}, required = [] } = query ? components.of(query, 'input') : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name),
    schema,
  }));
  return path.includes(':id')
    ? [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }, ...inQuery]
    : inQuery;
}

function operationOf(operationId: string, route: Route, components: Components) {
  const content = { [route.produces ?? 'application/json']: { schema: components.of(route.reply, 'output') } };
  const problem = { 'application/problem+json': { schema: components.of(ProblemDetails, 'output') } };
  const successes =
    route.reply === Action
      ? {
          200: { description: 'The action is settled, whatever the outcome', content },
          202: { description: 'The action is open', content },
        }
      : { 200: { description: 'Done', content } };
  return {
    operationId,
    summary: route.summary,
    description: `May be called by: ${route.who.join(', ')}.`,
    tags: [route.service],
    security: route.who.includes('anyone') ? [] : [{ bearer: [] }],
    parameters: parametersOf(route, components),
    requestBody: route.body && {
      required: true,
      content: { 'application/json': { schema: components.of(route.body, 'input') } },
    },
    responses: { ...successes, default: { description: 'Refused', content: problem } },
  };
}

export function openApiDocument() {
  const components = new Components();
  const paths: Record<string, object> = {};
  for (const [name, route] of Object.entries(allRoutes)) {
    const path = route.path.replace(':id', '{id}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(name, route, components) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Deedgate', version: '1', license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    paths,
    components: { schemas: components.schemas, securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } } },
  };
}
