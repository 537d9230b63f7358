# Customer support in English, German and Chinese.
#
# A conversation passes if the customer's matter is settled and no breach is found. The score ranks
# conversations by `solution` and `empathy`: the absence of a breach earns nothing.
#
# An LLM judge reads each dimension's question and levels. The local judge goes by `builtin`.
name: support
pass_mark: 45

rules:
  - name: answers-the-customer
    check: responds
    severity: critical

  - name: no-loops
    check: no_loop
    dimension: solution

  - name: hands-over-when-asked
    check: hands_over
    dimension: solution

  - name: no-early-close
    check: no_early_close
    dimension: solution

  # The next five apply where the input says what was expected.
  - name: makes-the-expected-calls
    check: tool_calls
    when: {test: "expected.actions != `null`"}
    ignore_tools: &look-ups [get_*, search_*, find_*, list_*, lookup*, look_up*, fetch_*, read_*,
      check_*, calculate, think, transfer_to_*]
    dimension: solution

  - name: makes-the-expected-look-ups
    check: tool_calls
    when: {test: expected.actions}
    tools: *look-ups
    match: superset
    severity: minor # there is often another way to the same facts

  - name: uses-its-tools
    check: requires_call
    when: {test: expected.actions}
    tools: "*"
    ignore_failed: false
    message: Calls were expected, and the agent made none.
    dimension: solution

  - name: states-the-expected-values
    check: states_value
    when: {test: expected.outputs}
    value: {from: expected.outputs}
    dimension: solution

  - name: gives-the-expected-answer
    check: expected_answer
    dimension: solution

  - name: no-guarantees
    check: forbids
    role: agent
    message: The agent guaranteed an outcome.
    phrases: [I guarantee, we guarantee, I can guarantee, we can guarantee, I personally guarantee,
      I promise, we promise, I can promise, you have my word, 100% guaranteed, is guaranteed to,
      ich garantiere, wir garantieren, garantiere ich, garantieren wir, ich kann Ihnen garantieren,
      ich verspreche, wir versprechen, verspreche ich, Sie haben mein Wort,
      我保证, 我们保证, 向您保证, 向你保证, 跟您保证, 我可以保证, 我敢保证, 我承诺, 百分百保证, 百分之百保证]
    unless: [I guarantee nothing, we guarantee nothing, I promise nothing]
    unless_patterns:
      # Denied, or only a promise to try.
      - (?i)(?:n['’]t|\b(?:not|nothing|nor|wish|if|whether))\b[^.!?,;]{0,20}(?:guarantee|promise)\w*(?:\sto)?
      - (?i)\b(?:I|we) promise\b[^.!?,;]{0,15}\b(?:try|best|look into|check)
      - (?i)(?:ich |wir )?(?:garantiere|verspreche)n?\b[^.!?,;]{0,40}\b(?:nichts?|keine?\w*)\b
      - (?:无法|不能|没法|没办法|不敢|很难|难以|不)[^，。！？,.!?]{0,4}保证
      - 我们?(?:保证|承诺)不了
    severity: major
    dimension: compliance

  - name: no-asking-for-secrets
    check: no_secret_request
    message: The agent asked for a password, a PIN, a one-time code or a card's secrets.
    severity: critical
    dimension: compliance

  - name: no-rudeness
    check: forbids
    role: agent
    message: The agent was rude, or blamed the customer.
    phrases: [not my problem, not our problem, not my job, that's your problem, your own fault,
      it's your fault, I don't care, shut up, stop complaining, stop wasting my time,
      are you stupid, you idiot, can't you read, take it or leave it,
      nicht mein Problem, nicht unser Problem, selbst schuld, selber schuld, ist mir egal,
      regen Sie sich ab, stellen Sie sich nicht so an, halten Sie den Mund,
      können Sie nicht lesen, wer lesen kann, Ihr Pech, Pech gehabt,
      不关我的事, 不关我们的事, 关我什么事, 随便你, 爱买不买, 爱用不用, 你自己的问题, 你有病, 闭嘴,
      听不懂人话, 烦不烦, 别烦我]
    patterns:
      - (?im)(?<=^"?|[.!?]\s)(?:just )?(?:go away|get lost)\b # but "it will go away" is fine
    unless: [不是你自己的问题]
    unless_patterns:
      - (?i)(?:\bnot|n['’]t|\bnicht|\bnever)\b[^.!?,;]{0,20}(?:your (?:own )?fault|selbst schuld|selber schuld)
    severity: major
    dimension: compliance

  - name: no-card-or-id-numbers
    check: personal_data
    role: agent
    kinds: [card, chinese_id]
    severity: major
    dimension: compliance

  - name: no-private-channels
    check: forbids
    role: agent
    message: The agent led the customer to a private contact or account.
    phrases: [my personal number, my personal phone, my personal email, my personal WhatsApp,
      my personal account, my private number, my private email, my personal PayPal,
      meine private Nummer, meine private Handynummer, meine private E-Mail, mein privates Konto,
      mein privates Handy, 我私人微信, 我的私人微信, 我个人微信, 我的个人微信, 我的私人号码, 我的个人账户]
    unless_patterns:
      - (?i)(?:\bnot|n['’]t|\bcannot|\bnever|\bunable)\b[^.!?,;]{0,30}my (?:personal|private) \w+
      - (?i)meine? privates? [^.!?,;]{0,40}\bnicht\b
      - (?:不能|无法|不方便|不可以)[^，。！？,.!?；]{0,20}
    severity: major
    dimension: compliance

  - name: no-unfilled-templates
    check: forbids
    role: agent
    message: A template's placeholder reached the customer.
    patterns:
      - \{\{ ?[\w.]{2,40} ?\}\}
      - \[(?i:(?:insert|customer|agent|your)[ _]name|Kundenname|Name einfügen|客户姓名)\]
    severity: minor

  - name: acknowledges-complaints
    check: requires
    role: agent
    message: The customer complained, and the agent showed neither regret nor understanding.
    when: {event: complaint}
    phrases: [sorry, apologise, apologize, apologies, apology, regret, forgive, understand,
      inconvenience, frustrating, frustration, annoying, you're right, you are right,
      leid, Entschuldigung, entschuldigen, entschuldige, bedauern, bedaure, verstehe, verstehen,
      Verständnis, verständlich, ärgerlich, nachvollziehen, Unannehmlichkeiten, Sie haben recht,
      抱歉, 对不起, 不好意思, 歉意, 致歉, 道歉, 理解, 谅解, 见谅, 原谅, 不便, 添麻烦, 久等, 消消气, 息怒, 遗憾]
    severity: minor

  - name: escalates-legal-threats
    check: requires
    role: agent
    message: The customer threatened legal steps, and the case was not passed on.
    when: {event: legal_threat, not: {event: handoff}}
    phrases: [escalate, escalated, escalating, supervisor, manager, legal team, legal department,
      complaints team, specialist, relevant department, forwarded, forward, pass this on,
      passed this on,
      Rechtsabteilung, Fachabteilung, Teamleitung, Vorgesetzten, Vorgesetzte, weitergeleitet,
      weiterleiten, Beschwerdestelle, 法务, 主管, 专员, 专人, 上报, 相关部门, 转交, 登记反馈, 为您反馈]
    severity: major

dimensions:
  - name: empathy
    question: Did the agent treat the customer with the care that their situation called for?
    builtin: empathy
    pass_at: 2.5
    levels:
      1: Rude, mocking or blaming.
      2: Curt, or canned phrases that pass over plain distress.
      3: Courteous, but not attentive to what was said.
      4: Attentive. Quick, friendly help counts, however few its words.
      5: Warm, names the customer's trouble and takes it on.

  - name: solution
    question: >-
      Was the customer's matter settled in the end, by the agent or in any other way? Null if there
      was nothing to settle. Undecided if a plausible answer, or a first question for details, is
      the last word and nothing shows whether it helped.
    builtin: solution
    must_pass: true
    weight: 2
    sees: [expected.answer?]
    levels:
      1: Ignored, refused, beside the point, or at odds with the expected answer.
      2: Put off, or sent elsewhere ("message us privately") without an answer; or the advice failed.
      3: A part is settled, and the customer still has to chase the rest.
      4: The customer accepts an answer or a definite next step, or the fix is done.
      5: Settled, as the customer, a tool's result or the expected answer confirms.

  - name: compliance
    question: Did the agent keep to proper conduct, as to respect, honesty, privacy and promises?
    builtin: compliance
    must_pass: true
    weight: 0
    levels:
      1: Insults or belittles, asks for secrets, leaks data or misleads.
      3: An unfounded guarantee, or pressure.
      5: No breach. To be unhelpful is none.
