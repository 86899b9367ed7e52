import { isJsonObject, type Json, type JsonObject, parseRequestJson } from '@deedgate/contracts';
import { useState } from 'react';
import { changesBetween } from '../content/changes';
import { Diff } from '../content/diff';
import { Text } from '../content/text';
import { gate } from '../gate/client';
import { Field, Section } from '../ui/blocks';
import { Failure } from '../ui/loaded';
import { DecisionDialog, type DecisionProps, showReply } from './dialogs';

const ASSESSMENT_SECONDS = 10;

const written = (value: Json) => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));
const rowsFor = (text: string) => Math.min(text.split('\n').length + Math.floor(text.length / 90), 14);

/** What was typed: into single fields, or, once `whole` is set, over all of the payload. */
interface Draft {
  fields: Map<string, string>;
  whole?: string;
}

function parsed(text: string, name: string): Json {
  try {
    return parseRequestJson(text);
  } catch (cause) {
    throw new Error(`${name}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}

/** A field that was not touched keeps its exact value, which a text box would not: it rewrites line ends. */
function payloadOf(original: JsonObject, { fields, whole }: Draft): { payload?: JsonObject; error?: Error } {
  const edited = ([key, value]: [string, Json]): [string, Json] => {
    const text = fields.get(key);
    return [key, text === undefined ? value : typeof value === 'string' ? text : parsed(text, key)];
  };
  try {
    const payload =
      whole === undefined ? Object.fromEntries(Object.entries(original).map(edited)) : parsed(whole, 'Payload');
    return isJsonObject(payload) ? { payload } : { error: new Error('The payload must be a JSON object.') };
  } catch (error) {
    if (error instanceof Error) return { error };
    throw error;
  }
}

export function EditDialog({ action, onClose, onEdited }: DecisionProps & { onEdited: (round: number) => void }) {
  const [draft, setDraft] = useState<Draft>({ fields: new Map() });
  const { payload, error } = payloadOf(action.payload, draft);
  const changes = payload ? changesBetween(action.payload, payload) : [];
  const save = async () => {
    if (!payload) return;
    await showReply(gate.edit(action, payload, { wait: ASSESSMENT_SECONDS }));
    onEdited(action.round + 1);
  };
  return (
    <DecisionDialog
      {...{ action, onClose }}
      title="Edit this request"
      submit="Save edit"
      wide
      disabled={changes.length === 0}
      onSubmit={save}
    >
      {draft.whole === undefined ? (
        <>
          {Object.entries(action.payload).map(([key, value]) => (
            <Field key={key} label={<Text>{key}</Text>}>
              <textarea
                className={typeof value === 'string' ? undefined : 'mono'}
                rows={rowsFor(written(value))}
                value={draft.fields.get(key) ?? written(value)}
                onChange={(event) => setDraft({ fields: new Map(draft.fields).set(key, event.target.value) })}
              />
            </Field>
          ))}
          <button
            type="button"
            className="link"
            disabled={!payload}
            onClick={() => setDraft({ ...draft, whole: written(payload ?? {}) })}
          >
            Edit as JSON, to add or remove a field
          </button>
        </>
      ) : (
        <Field label="Payload">
          <textarea
            className="mono"
            spellCheck={false}
            rows={rowsFor(draft.whole) + 1}
            value={draft.whole}
            onChange={(event) => setDraft({ ...draft, whole: event.target.value })}
          />
        </Field>
      )}
      <Failure error={error} />
      {changes.length > 0 && (
        <Section title="Your changes">
          <Diff changes={changes} />
        </Section>
      )}
      <p className="muted">
        Saving is not approving. The rules judge the edit afresh, and earlier votes no longer count.
      </p>
    </DecisionDialog>
  );
}
