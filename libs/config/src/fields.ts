import { z } from 'zod';

export const oneOrMore = <S extends z.ZodType<string>>(item: S) =>
  z.union([item.transform((only) => [only]), z.array(item).min(1)]);

export const SlackChannel = z.string().regex(/^[CGD][A-Z0-9]{2,30}$/, 'must be a channel id, such as C0123ABCD');
