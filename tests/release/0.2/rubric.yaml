name: scorecard
rules:
  - {name: no-guarantees, check: forbids, phrases: [I guarantee], section: Conduct}
dimensions:
  - name: empathy
    question: Did the agent treat the customer with care?
    guidance: [A bare "sorry" is no more than polite.]
    section: Conduct
  - name: solved
    question: Was the matter settled?
    choices: {fully: 1, partly: 0.5, not at all: 0}
    must_pass: true
    section: Outcome
  - name: reason
    question: Why did the customer write?
    choices: [billing, delivery, other]
