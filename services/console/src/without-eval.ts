import { z } from 'zod';

// zod probes for eval as it builds a schema, which the Content-Security-Policy would report.
z.config({ jitless: true });
