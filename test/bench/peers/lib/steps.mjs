// The policy and the effect, the same code inside every built-in target.
import { client } from './http.mjs';

const sinkUrl = new URL(process.env.SINK_URL);
const sink = client(sinkUrl.origin);

export const decide = async (action) => (action.input.amount > 100 ? 'review' : 'allow');

export const execute = (action) => sink.post(sinkUrl.pathname, action.input, { 'idempotency-key': action.key });
