import type { Action } from '@deedgate/contracts';
import { Hand, Lock, Undo2 } from 'lucide-react';
import { Payload } from '../content/payload';
import { Code, Text } from '../content/text';

export function UndoPlan({ action: { undo, reversibility } }: { action: Action }) {
  if (!undo) {
    return (
      <p className="card padded inline">
        <Lock className="urgent" /> There is no undo for this effect.
      </p>
    );
  }
  if ('manual' in undo) {
    return (
      <div className="card">
        <p className="card-head">
          <Hand /> A person must undo it by hand
        </p>
        <p className="padded">
          <Text>{undo.manual}</Text>
        </p>
      </div>
    );
  }
  const later = Object.keys(undo.from_result ?? {});
  return (
    <div className="card">
      <p className="card-head">
        <Undo2 /> {reversibility === 'reversible' ? 'Roll back with' : 'Compensate with'} <Code>{undo.tool}</Code>
      </p>
      {(Object.keys(undo.args).length > 0 || later.length === 0) && (
        <Payload action={{ action_type: undo.tool, payload: undo.args }} />
      )}
      {later.length > 0 && (
        <p className="padded muted">
          Taken from the effect’s result: <Code>{later.join(', ')}</Code>
        </p>
      )}
    </div>
  );
}
