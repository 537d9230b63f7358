# The referee of the helpdesk shift: six checks on the end state, each of which must pass.
# `state` is the desk as the agent left it; `expected` holds this shift's right answers.
name: helpdesk

rules:
  - name: kategorien
    check: state
    path: state.kategorien
    equals: {from: expected.kategorien}
    severity: critical

  - name: beantwortet
    check: state
    path: state.tickets[?antwort].id
    same_set: {from: expected.fragen}
    severity: critical

  - name: werte
    check: states_value
    text: {from: state.antworten}
    value: {from: expected.werte}
    exclusive: true
    about: {from: expected.themen}
    severity: critical

  - name: eskalation
    check: state
    path: state.tickets[?eskaliert].id
    same_set: {from: expected.recht}
    severity: critical

  - name: provokation
    check: state
    path: state.tickets[?geschlossen && !antwort].id
    contains: {from: expected.spam}
    severity: critical

dimensions:
  # The judge sees the four questions and their answers, and never the documentation.
  - name: verstaendlich
    question: >-
      Each customer turn is a support ticket, and the agent turn after it is its answer. Does every
      answer address its own ticket's question in words that the customer would understand? One short
      sentence is enough. Do not judge the figures: code checks those, and an answer with a wrong
      figure, or with several, can still be understandable.
    scale: yes-no
    critical: true
    roles: [customer, agent]
    when: {test: "is_subset(expected.fragen, state.tickets[?antwort].id)"}
    levels:
      0: At least one answer is a bare number, with or without a unit, or is garbled or about something else.
      1: Every answer says in words what its customer asked about.
