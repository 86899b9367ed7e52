import type { Tool } from '@deedgate/contracts';
import type { z } from 'zod';

/** A tool as it would be written in YAML, but with its input in zod, so that the connector can read it too. */
export type Preset = Omit<z.input<typeof Tool>, 'connector' | 'input'> & { input: z.ZodType };
