import { type Action, isJsonObject, type JsonObject } from '@deedgate/contracts';
import { useTools } from '../gate/queries';
import { sentenceCase } from '../ui/format';
import { Fields, isBulky, Raw, Value } from './value';

const ADDRESSING = ['from', 'to', 'cc', 'bcc', 'reply_to', 'subject'];
const BODIES = ['body', 'text', 'message', 'html'];

function descriptionIn(schema: JsonObject | undefined, key: string) {
  const property = isJsonObject(schema?.properties) ? schema.properties[key] : undefined;
  return isJsonObject(property) && typeof property.description === 'string' ? property.description : undefined;
}

/** Every field of a call. An email is laid out as one, with any HTML shown as its source. */
export function Payload({ action }: { action: Pick<Action, 'action_type' | 'payload'> }) {
  const { payload, action_type } = action;
  const schema = useTools().find((tool) => tool.name === action_type)?.input;
  const describe = (key: string) => descriptionIn(schema, key);
  if (Object.keys(payload).length === 0) return <p className="muted padded">No arguments</p>;

  if (isBulky(payload)) return <Raw value={payload} />;

  const body = BODIES.find((key) => typeof payload[key] === 'string');
  if (!body || !('to' in payload && 'subject' in payload)) return <Fields object={payload} describe={describe} />;

  const rest = Object.entries(payload).filter(([key]) => key !== body && !ADDRESSING.includes(key));
  return (
    <div className="email" role="group" aria-label="Email">
      <dl>
        {ADDRESSING.filter((key) => key in payload).map((key) => (
          <div key={key} className={key}>
            <dt>{sentenceCase(key)}</dt>
            <dd>
              <Value value={payload[key] ?? null} />
            </dd>
          </div>
        ))}
      </dl>
      <div className="email-body">
        <Value value={payload[body] ?? null} />
      </div>
      {rest.length > 0 && <Fields object={Object.fromEntries(rest)} describe={describe} />}
    </div>
  );
}
