import type { JsonObject } from '@deedgate/contracts';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';

export type PayloadCheck = (payload: JsonObject) => string | undefined;
export function compilePayloadSchema(schema: JsonObject): PayloadCheck {
  const ajv = new Ajv({ ownProperties: true, strictTypes: false, strictTuples: false });
  addFormats(ajv);
  const validate = ajv.compile(schema);
  return (payload) => (validate(payload) ? undefined : ajv.errorsText(validate.errors, { dataVar: 'payload' }));
}
