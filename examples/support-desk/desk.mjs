// A small help desk, kept in a JSON file. Only calls that the gate has signed reach it.
import { NotPerformed, webhookHandler } from 'deedgate/sdk/webhook';
import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';

export async function startDesk({ file, secret, onChange }) {
  const tickets = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [];

  function save() {
    writeFileSync(`${file}.new`, JSON.stringify(tickets, null, 2));
    renameSync(`${file}.new`, file);
  }
  function find(id) {
    const ticket = tickets.find((one) => one.id === id);
    if (!ticket) throw new NotPerformed(`There is no ticket ${id}`);
    return ticket;
  }
  function view(id) {
    const { owner, status, refunded_cents } = find(id);
    return { id, owner, status, refunded_cents };
  }
  function change(id, news, edit) {
    edit(find(id));
    save();
    onChange(`${id} ${news}`);
    return view(id);
  }

  const tools = {
    get_ticket: ({ id }) => view(id),
    read_messages: ({ id }) => ({ owner: find(id).owner, messages: find(id).messages }),
    update_ticket_status: ({ id, status }) => change(id, `is now ${status}`, (ticket) => (ticket.status = status)),
    send_reply: ({ id, text }) => change(id, 'has a reply', (ticket) => ticket.messages.push({ from: 'desk', text })),
    issue_refund: ({ id, amount_cents: cents }) =>
      change(id, `was refunded ${cents} cents`, (ticket) => (ticket.refunded_cents += cents)),
  };
  const server = createServer(webhookHandler({ secret, tools }).node);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** A customer writes in. Gives the new ticket's id. */
    open(owner, text) {
      const id = `T-${101 + tickets.length}`;
      tickets.push({ id, owner, status: 'open', refunded_cents: 0, messages: [{ from: owner, text }] });
      save();
      return id;
    },
  };
}
