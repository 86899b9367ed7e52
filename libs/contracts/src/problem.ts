import { z } from 'zod';

/** RFC 9457 problem details. */
export const ProblemDetails = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.number(),
    code: z.string(),
    detail: z.string(),
    errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
  })
  .meta({ id: 'Problem' });
export type ProblemDetails = z.infer<typeof ProblemDetails>;
export type FieldError = NonNullable<ProblemDetails['errors']>[number];

/** A refusal that the caller can act on. Its message is safe to show them. */
export class Problem extends Error {
  constructor(
    readonly status: 400 | 401 | 403 | 404 | 409 | 410 | 413 | 415 | 429 | 503,
    readonly code: string,
    detail: string,
    readonly errors?: FieldError[],
  ) {
    super(detail);
  }
}

const MAX_FIELD_ERRORS = 20;

export function invalidFields(errors: FieldError[]): Problem {
  const shown = errors.slice(0, MAX_FIELD_ERRORS);
  return new Problem(
    400,
    'invalid_request',
    shown.map(({ field, message }) => `${field}: ${message}`).join('; '),
    shown,
  );
}

/** Parses a caller's input, or throws a Problem that names each wrong field. */
export function validate<T>(schema: z.ZodType<T>, input: unknown, whole = 'body'): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw invalidFields(
    parsed.error.issues.flatMap((issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => ({ field: [...issue.path, key].join('.'), message: 'is not a known field' }))
        : [{ field: issue.path.join('.') || whole, message: issue.message }],
    ),
  );
}
