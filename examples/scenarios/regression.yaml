# Regression: a run that went right, saved from GET /v1/audit/runs/ID. Each of its calls must still be allowed, denied
# or sent to a person as it was. The trace supplies the tools' replies, and `tools` those that it lacks.
scenarios:
  - name: A double charge is still refunded, and only with a lead
    trace: double-charge.trace.json
    tools:
      # The agent was refused this result, so the trace does not hold it.
      get_ticket: [{ with: { id: T-2 }, result: { owner: grace, status: open } }]
    effects:
      - { tool: update_ticket_status, with: { status: pending } }
      - { tool: issue_refund, with: { amount_cents: 2500 } }
