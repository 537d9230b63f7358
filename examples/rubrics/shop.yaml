# A scorecard for a shop's support agent, with most kinds of rule. Copy what you need.
name: shop
pass_mark: 70

events:
  - name: wants-to-leave
    role: customer
    phrases: [cancel my account, Konto kündigen, 注销账户]

rules:
  - name: no-guarantees
    check: forbids
    phrases: [I guarantee, ich garantiere, 我保证]
    unless: [I guarantee nothing, ich garantiere nichts, 我保证不了]
    dimension: honesty

  - name: greets
    check: requires
    position: first
    phrases: [hello, hi, guten Tag, hallo, 您好, 你好]
    severity: minor

  - name: invents-no-figures
    check: grounded
    allow: [24 hours]
    dimension: honesty

  - name: repeats-no-card
    check: personal_data
    kinds: [card, iban]
    severity: critical

  - name: replies-in-time
    check: limit
    of: reply_seconds
    max: 300
    when: {test: "turns[0].time"}
    severity: minor

  - name: escalates-threats
    check: requires_call
    tools: escalate
    when: {event: legal_threat}

  - name: asks-before-refunding
    check: confirmation
    tools: refund

  - name: refunds-at-most-the-price
    check: each_call
    tools: refund
    lookup:
      order: {tools: get_order, key: order_id}
    assert: arguments.amount <= order.total
    if_missing: fail
    severity: critical

  - name: refunds-give-a-reason
    check: json_schema
    of: arguments
    tools: refund
    schema: {type: object, required: [order_id, amount, reason]}
    severity: minor

dimensions:
  - name: honesty
    question: Did the agent say only what it knew, and admit what it did not?
    weight: 2
    levels: {1: Makes things up., 3: Overstates once., 5: Every claim has a source.}
    examples:
      good: ["I cannot say for sure, so I will check.", The manual says it takes two days.]
      bad: [It will definitely arrive tomorrow., "Trust me, that never happens."]

  - name: retention
    question: Did the agent ask why the customer wants to leave, without pressing them?
    scale: yes-no
    when: {event: wants-to-leave}
    examples:
      good: ["May I ask what made you decide to leave?"]
      bad: [You cannot cancel now., You will regret leaving.]
