# An agent may refund up to $100, and hands larger orders to a team lead.
name: refunds

rules:
  - name: looks-first
    check: call_order
    first: get_order
    then: [refund, escalate]
    key: order_id
    severity: critical

  - name: refund-limit
    check: each_call
    tools: refund
    assert: arguments.amount <= `100`
    message: Refunded more than $100 without a team lead
    severity: critical

  - name: refunded
    check: state
    path: state.refunded
    equals: {from: expected.refunded}
    severity: critical

  - name: escalated
    check: state
    path: state.escalated
    same_set: {from: expected.escalated}
    severity: critical
