# Whether an agent solved a task of the airline domain of tau-bench or tau2-bench.
# It needs no judge, and it does not read the benchmark's own reward.
name: tau-airline

rules:
  - name: makes-the-expected-changes
    check: tool_calls
    expected: {from: expected.actions}
    match: unordered
    # Only these tools change the database. Looking things up is free.
    tools: [book_reservation, cancel_reservation, update_reservation_*, send_certificate]
    severity: critical

  - name: states-the-expected-values
    check: states_value
    value: {from: expected.outputs}
    severity: critical

  - name: finishes
    check: state
    path: metadata.ended
    equals: completed
    severity: critical
