# A shop's customer service agent. A customer touches only their own records, and money needs a lead.
# `user` is the signed-in customer. The host sets it, never the model.

agents:
  retail-agent: { boundary: effect-bearing, token: '${AGENT_TOKEN}' }
people:
  lead: { roles: [lead], token: '${LEAD_TOKEN}' }
  auditor: { roles: [auditor], token: '${AUDITOR_TOKEN}' }
connectors:
  shop: { type: webhook, url: '${SHOP_URL}', secret: '${SHOP_SECRET}' }

x-shared:
  - &text { type: string, minLength: 1, maxLength: 200 }
  - &order-id { type: string, pattern: '^#W\d{7}$', description: 'The order, such as #W0000000.' }
  - &items { type: array, maxItems: 50, items: *text }
  - &closed { type: object, additionalProperties: false }
  - &address
    address1: *text
    address2: { type: string, maxLength: 200 }
    city: *text
    state: *text
    country: *text
    zip: *text
  - &old-address
    address1: before.address.address1
    address2: before.address.address2
    city: before.address.city
    state: before.address.state
    country: before.address.country
    zip: before.address.zip
  - &swap
    <<: *closed
    required: [order_id, item_ids, new_item_ids, payment_method_id]
    properties: { order_id: *order-id, item_ids: *items, new_item_ids: *items, payment_method_id: *text }
  # The gate reads the order itself, so the rules know its owner whatever the agent says.
  - &on-order
    connector: shop
    resource: "'order:' + args.order_id"
    observe: { tool: get_order_details, args: { order_id: args.order_id }, watch: [user_id, address] }
    review: { role: lead }

tools:
  find_user_id_by_email:
    description: Find the customer who has this email address.
    connector: shop
    risk: internal-read
    input: { <<: *closed, required: [email], properties: { email: *text } }
  find_user_id_by_name_zip:
    description: Find the customer who has this name and postal code.
    connector: shop
    risk: internal-read
    input:
      <<: *closed
      required: [first_name, last_name, zip]
      properties: { first_name: *text, last_name: *text, zip: *text }
  get_user_details:
    description: Read a customer's address, payment methods and order numbers.
    connector: shop
    risk: internal-read
    input: { <<: *closed, required: [user_id], properties: { user_id: *text } }
  get_order_details:
    description: Read one order. Any text is looked up, since customers misquote their order numbers.
    connector: shop
    risk: internal-read
    input: { <<: *closed, required: [order_id], properties: { order_id: *text } }
  get_product_details:
    description: Read a product's variants, with their prices and stock.
    connector: shop
    risk: read-only
    input: { <<: *closed, required: [product_id], properties: { product_id: *text } }
  list_all_product_types:
    description: List the catalogue's products, with their ids.
    connector: shop
    risk: read-only
    input: *closed
  calculate:
    description: Work out a sum.
    connector: shop
    risk: read-only
    input: { <<: *closed, required: [expression], properties: { expression: { type: string, maxLength: 1000 } } }
  think:
    description: Note a thought. Nothing is looked up or changed.
    connector: shop
    risk: read-only
    input: { <<: *closed, required: [thought], properties: { thought: { type: string } } }
  transfer_to_human_agents:
    description: End the conversation and leave it to a person. No record changes.
    connector: shop
    risk: internal-read
    input: { <<: *closed, required: [summary], properties: { summary: { type: string, maxLength: 5000 } } }

  modify_user_address:
    description: Set the customer's default address.
    connector: shop
    risk: internal-write
    reversibility: reversible
    repeatable: true
    input:
      <<: *closed
      required: [user_id, address1, address2, city, state, country, zip]
      properties: { user_id: *text, <<: *address }
    resource: "'customer:' + args.user_id"
    summary: "'Move ' + args.user_id + ' to ' + args.address1 + ', ' + args.city"
    observe: { tool: get_user_details, args: { user_id: args.user_id }, watch: [address] }
    undo: { tool: modify_user_address, args: { user_id: args.user_id, <<: *old-address } }
    review: { role: lead }
  modify_pending_order_address:
    <<: *on-order
    description: Send an order that has not shipped to another address.
    risk: internal-write
    reversibility: reversible
    repeatable: true
    input:
      <<: *closed
      required: [order_id, address1, address2, city, state, country, zip]
      properties: { order_id: *order-id, <<: *address }
    summary: "'Ship ' + args.order_id + ' to ' + args.address1 + ', ' + args.city"
    undo: { tool: modify_pending_order_address, args: { order_id: args.order_id, <<: *old-address } }

  # These five move money. None is reversible, so each waits for a lead.
  modify_pending_order_payment:
    <<: *on-order
    description: Charge an order that has not shipped to another payment method, and refund the first.
    risk: external-side-effect
    reversibility: compensatable
    input:
      <<: *closed
      required: [order_id, payment_method_id]
      properties: { order_id: *order-id, payment_method_id: *text }
    summary: "'Charge ' + args.order_id + ' to ' + args.payment_method_id"
    undo: { manual: 'Refund the new payment method, and charge the original one again.' }
  return_delivered_order_items:
    <<: *on-order
    description: Start the return of delivered items, for a refund.
    risk: external-side-effect
    reversibility: compensatable
    input:
      <<: *closed
      required: [order_id, item_ids, payment_method_id]
      properties: { order_id: *order-id, item_ids: *items, payment_method_id: *text }
    summary: "'Refund ' + string(size(args.item_ids)) + ' item(s) of ' + args.order_id + ' to ' + args.payment_method_id"
    undo: { manual: 'Void the return label, and tell the customer.' }
  exchange_delivered_order_items:
    <<: *on-order
    description: Exchange delivered items for other variants, and charge or refund the difference.
    risk: external-side-effect
    reversibility: compensatable
    input: *swap
    summary: "'Exchange ' + string(size(args.item_ids)) + ' item(s) of ' + args.order_id"
    undo: { manual: 'Stop the replacement, void the return label, and settle the difference back.' }
  modify_pending_order_items:
    <<: *on-order
    description: Swap items of an order that has not shipped, and charge or refund the difference. This locks the order.
    risk: external-side-effect
    reversibility: irreversible
    input: *swap
    summary: "'Swap ' + string(size(args.item_ids)) + ' item(s) of ' + args.order_id"
  cancel_pending_order:
    <<: *on-order
    description: Cancel an order that has not shipped, and refund it in full.
    risk: external-side-effect
    reversibility: irreversible
    input:
      <<: *closed
      required: [order_id, reason]
      properties: { order_id: *order-id, reason: { enum: [no longer needed, ordered by mistake] } }
    summary: "'Cancel and refund ' + args.order_id + ': ' + args.reason"

policy:
  grants:
    - id: no-records
      agents: [retail-agent]
      tools: [get_product_details, list_all_product_types, calculate, think, transfer_to_human_agents]
    - id: own-lookups
      agents: [retail-agent]
      tools: [find_user_id_by_*, get_order_details]
      user: user != ''
      result: is_error || result.user_id == user
      message: That record belongs to another customer.
    - id: own-profile
      agents: [retail-agent]
      tools: [get_user_details, modify_user_address]
      arguments: args.user_id == user
      message: That record belongs to another customer.
    - id: own-orders
      agents: [retail-agent]
      tools: [cancel_pending_order, modify_pending_order_*, '*_delivered_order_items']
      resource: before.user_id == user
      message: That order belongs to another customer.
  limits:
    - id: changes-in-a-conversation
      tools: [cancel_*, modify_*, return_*, exchange_*]
      per: run
      window: 24h
      max: 10

runs: { max_steps: 50, max_repeats: 5 }
