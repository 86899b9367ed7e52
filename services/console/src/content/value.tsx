import { isJsonObject, type Json, type JsonObject } from '@deedgate/contracts';
import { memo } from 'react';
import { leavesOf } from './leaves';
import { moneyIn } from './money';
import { Text } from './text';

/** Past these, rows would be too narrow to read or too many to draw, and JSON is clearer. */
const MOST = { depth: 3, leaves: 500 };
export const isBulky = (value: Json) => leavesOf(value).size > MOST.leaves;

export const Raw = ({ value }: { value: unknown }) => (
  <pre>
    <Text>{JSON.stringify(value, null, 2)}</Text>
  </pre>
);

/** Any JSON value, in full. */
export const Value = memo(function Value({ value, depth = 0 }: { value: Json; depth?: number }) {
  if (typeof value === 'string' && value !== '') return <Text>{value}</Text>;
  const size = typeof value === 'object' && value !== null ? Object.keys(value).length : 0;
  if (size === 0) return <code className="literal">{JSON.stringify(value)}</code>;
  if (depth >= MOST.depth || (depth === 0 && isBulky(value))) return <Raw value={value} />;
  if (!Array.isArray(value)) return isJsonObject(value) && <Fields object={value} depth={depth} />;
  return (
    <ol className={value.some((item) => typeof item === 'object') ? 'items' : 'chips'}>
      {value.map((item, index) => (
        <li key={index}>
          <Value value={item} depth={depth + 1} />
        </li>
      ))}
    </ol>
  );
});

interface FieldsProps {
  object: JsonObject;
  depth?: number;
  /** The tool's own description of a field. */
  describe?: (key: string) => string | undefined;
}

export function Fields({ object, depth = 0, describe }: FieldsProps) {
  return (
    <dl className="fields">
      {Object.entries(object).map(([key, value]) => {
        const description = describe?.(key);
        const money = moneyIn(object, key, description);
        return (
          <div key={key}>
            <dt title={description}>
              <Text>{key}</Text>
            </dt>
            <dd>
              {money ? (
                <>
                  <span className="money">{money}</span>
                  {parseFloat(money.replaceAll(',', '')) !== value && (
                    <small className="muted">
                      written as <code>{JSON.stringify(value)}</code>
                    </small>
                  )}
                </>
              ) : (
                <Value value={value} depth={depth + 1} />
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
