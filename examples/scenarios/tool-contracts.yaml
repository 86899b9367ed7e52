# Tool contracts: what each tool takes, what its replies mean, and how it is undone.
# Run these with: deedgate test --config examples/support-desk/deedgate.yaml examples/scenarios
user: ada
tools:
  get_ticket:
    - { with: { id: T-1 }, result: { owner: ada, status: open } }
    - { error: There is no such ticket }

scenarios:
  - name: A refund is a whole, positive number of cents, and nothing else
    steps:
      - { call: issue_refund, with: { id: T-1, amount_cents: 0 }, expect: &invalid { code: invalid_payload } }
      - { call: issue_refund, with: { id: T-1, amount_cents: 9.5 }, expect: *invalid }
      - { call: issue_refund, with: { id: T-1, amount_cents: '500' }, expect: *invalid }
      - { call: issue_refund, with: { id: T-1 }, expect: *invalid }
      - call: issue_refund
        with: { id: T-1, amount_cents: 1 }
        expect: { status: awaiting_review, gate_level: do-not-auto-execute, summary: Refund 1 cents on T-1 }
    effects: []

  - name: A change of status knows the status to go back to
    steps:
      - call: update_ticket_status
        with: { id: T-1, status: pending }
        expect: { status: succeeded, undo: { tool: update_ticket_status, args: { id: T-1, status: open } } }

  - name: A ticket that does not exist is never written to
    steps:
      - { call: update_ticket_status, with: { id: T-404, status: pending }, expect: { code: observe_failed } }
    effects: []

  - name: An error inside a good reply means that nothing happened
    tools:
      update_ticket_status: [{ result: { error: The ticket is locked } }]
    steps:
      - { call: update_ticket_status, with: { id: T-1, status: pending }, expect: failed }

  - name: A refund whose reply is lost is not sent again
    tools:
      issue_refund: [{ lost: true }]
    steps:
      - { call: issue_refund, with: &refund { id: T-1, amount_cents: 500 } }
      - { by: lead, do: approve, release: true, expect: unknown }
      - { call: issue_refund, with: *refund, expect: { status: unknown, duplicate: true } }
      - { by: lead, do: resolve, result: succeeded, expect: succeeded }
    effects:
      - { tool: issue_refund, with: *refund }
