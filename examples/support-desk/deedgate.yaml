# A support desk. `npm start` runs this, and writes its secrets to the .env beside it.

agents:
  support-agent: { boundary: effect-bearing, token: '${AGENT_TOKEN}' }
people:
  # One person holds every role here, so that one sign-in shows the whole console.
  lead: { roles: [support-lead, auditor, operator], token: '${LEAD_TOKEN}' }
connectors:
  desk: { type: webhook, url: '${DESK_URL}', secret: '${DESK_SECRET}' }

x-shared:
  - &ticket { type: string, pattern: '^T-\d+$' }
  - &cents { type: integer, minimum: 1, description: 'An amount, in cents.' }
  - &closed { type: object, additionalProperties: false }
  - &on-ticket
    connector: desk
    resource: "'ticket:' + args.id"
    observe: { tool: get_ticket, args: { id: args.id }, watch: [owner] }
    review: { role: support-lead }

tools:
  get_ticket:
    description: Read a ticket's owner and status.
    connector: desk
    risk: internal-read
    input: { <<: *closed, required: [id], properties: { id: *ticket } }
  read_messages:
    description: Read what the customer wrote on a ticket.
    connector: desk
    risk: internal-read
    untrusted: true # After this, each effect of the run needs a person.
    input: { <<: *closed, required: [id], properties: { id: *ticket } }
  update_ticket_status:
    <<: *on-ticket
    description: Set a ticket's status.
    risk: internal-write
    reversibility: reversible
    repeatable: true
    input:
      <<: *closed
      required: [id, status]
      properties: { id: *ticket, status: { enum: [open, pending, closed] } }
    summary: "'Set ' + args.id + ' to ' + args.status"
    failed_when: has(result.error)
    observe: { tool: get_ticket, args: { id: args.id }, watch: [owner, status] }
    undo: { tool: update_ticket_status, args: { id: args.id, status: before.status } }
  send_reply:
    <<: *on-ticket
    description: Write to the customer.
    risk: external-side-effect
    reversibility: compensatable
    input:
      <<: *closed
      required: [id, text]
      properties: { id: *ticket, text: { type: string, minLength: 1, maxLength: 2000 } }
    summary: "'Reply on ' + args.id"
    undo: { manual: Send the customer a correction. }
  issue_refund:
    <<: *on-ticket
    description: Refund the customer of a ticket.
    risk: privileged
    reversibility: irreversible
    input: { <<: *closed, required: [id, amount_cents], properties: { id: *ticket, amount_cents: *cents } }
    summary: "'Refund ' + string(args.amount_cents) + ' cents on ' + args.id"

policy:
  grants:
    - id: read-own-tickets
      agents: [support-agent]
      tools: [get_ticket, read_messages]
      result: is_error || result.owner == user
      message: That ticket belongs to another customer.
    - id: work-own-tickets
      agents: [support-agent]
      tools: [update_ticket_status, send_reply, issue_refund]
      resource: before.owner == user
      message: That ticket belongs to another customer.
  denials:
    - id: hidden-text
      tools: [send_reply]
      # Zero-width and direction marks, and tag characters. The joiners that emoji and some scripts need may pass.
      when: args.text.matches(r'[\x{200B}\x{202A}-\x{202E}\x{2060}-\x{2069}\x{FEFF}\x{E0000}-\x{E007F}]')
      message: The reply holds characters that a reader cannot see.
  reviews:
    - { id: closing, tools: [update_ticket_status], when: args.status == 'closed', role: support-lead }
  limits:
    - id: daily-refunds
      tools: [issue_refund]
      per: user
      window: 24h
      sum: args.amount_cents
      max: 10000
      message: A customer gets at most 100.00 in refunds a day.
    - { id: replies-in-a-run, tools: [send_reply], per: run, window: 24h, max: 3 }
  max_waiting: 100

runs: { max_steps: 40, max_repeats: 5 }
