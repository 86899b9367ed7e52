# Whole runs: an agent's calls and people's decisions in order, and exactly what reached the desk.
user: ada
tools:
  get_ticket: [{ result: { owner: ada, status: open } }]

scenarios:
  - name: A lead lowers a refund, approves it and releases it
    steps:
      - { call: get_ticket, with: { id: T-1 }, id: ticket, expect: succeeded }
      - call: issue_refund
        with: { id: T-1, amount_cents: 8000 }
        evidence: [ticket]
        expect: { status: awaiting_review, roles: [support-lead] }
      - { by: lead, do: edit, with: { id: T-1, amount_cents: 4000 }, expect: awaiting_review }
      - { by: lead, do: approve, expect: awaiting_release }
      - { by: lead, do: release, expect: succeeded }
    effects:
      - { tool: issue_refund, with: { amount_cents: 4000 } }

  - name: A ticket is closed, and opened again by an undo
    steps:
      - { call: update_ticket_status, with: { id: T-1, status: closed }, id: close, expect: { why: [closing] } }
      - { by: lead, do: approve, expect: succeeded }
      - { by: lead, do: undo, expect: succeeded }
      - { check: close, expect: undone }
    effects:
      - { tool: update_ticket_status, with: { status: closed } }
      - { tool: update_ticket_status, with: { status: open } }

  - name: An approval does not outlive the state that it was given on
    steps:
      - { call: update_ticket_status, with: { id: T-1, status: closed } }
      - tools: { get_ticket: [{ result: { owner: ada, status: pending } }] }
      - { by: lead, do: approve, expect: awaiting_review }
    effects: []

  - name: A request that nobody decides expires
    steps:
      - { call: send_reply, with: { id: T-1, text: We are looking into it. }, id: reply }
      - wait: 25h
      - { check: reply, expect: expired }
    effects: []

  - name: An agent that goes round in circles is stopped
    steps:
      - { call: get_ticket, with: { id: T-1 }, times: 5, expect: succeeded }
      - { call: get_ticket, with: { id: T-1 }, expect: { code: loop } }
