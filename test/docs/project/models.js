// Stand-ins for the hosted models that a reader would choose.
import * as scripted from './scripted-models.mjs';

const turns = [
  [['read', 'get_ticket', { id: 'T-456' }]],
  [['close', 'update_ticket_status', { id: 'T-456', status: 'closed' }]],
];

export const aiModel = await scripted.aiModel(turns);
export const agentsModel = await scripted.agentsModel(turns);
export const chatModel = await scripted.chatModel(turns);
