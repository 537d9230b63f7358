// One transcript's page: the chat, and beside it whatever explains or asks about it.

function caseHead(transcript, ...beside) {
  const facts = Object.entries(transcript.metadata ?? {}).filter(([, value]) => value != null && value !== "");
  if (transcript.task && transcript.task !== transcript.id) facts.unshift(["task", transcript.task], ["trial", transcript.trial ?? 0]);
  return h("header.case-head.stack",
    h("div.row", h("h1", { tabindex: -1 }, transcript.id), ...beside),
    h("p.row", facts.map(([key, value]) => h("span.tag", { title: asText(value) }, `${key} `, h("b", asText(value))))));
}

/** A summary is a few turns' own words, each after `[3] agent: `. */
function summaryOf(summary) {
  const [before, ...parts] = summary.split(/(?:^|\s)\[\d+\] (customer|agent|tool_call|tool_result|system|note|unknown): /);
  if (before) return h("p", summary);
  return h("dl", parts.map((part, index) => (index % 2 ? h("dd", part) : h("dt", say(`role.${part}`)))));
}

function conversation(transcript, report, linked) {
  const { summary, events = [] } = report.outline ?? {};
  const firsts = events.filter((event, index) => index < 40 && events.findIndex((e) => e.name === event.name && e.turn === event.turn) === index);
  const card = h("section.card.stack.talk", { tabindex: 0, "aria-label": say("table.transcript") },
    (summary || events.length) && h("div.outline.stack", h("h2.eyebrow", say("chat.summary")), summary && summaryOf(summary),
      firsts.length && h("p.row", firsts.map((event) =>
        h("button.tag.warn", { type: "button", onclick: () => reveal(card, event) }, `${named("event", event.name)} #${event.turn}`)))),
    chat(transcript, report, RUBRIC.policy, breachesOf(report), linked));
  return card;
}

/** The chat and its side. `side(show)` builds the side; `show` follows a quote into the chat. `linked` is a place to mark. */
function columns(transcript, report, side, linked) {
  const talk = conversation(transcript, report, linked);
  let from = null;
  // On a phone the two are far apart, so a followed quote needs a way back.
  const back = h("button.back-to-chain.primary.no-print", { type: "button", hidden: "", onclick: () => {
    from.scrollIntoView({ block: "center" });
    back.hidden = true;
  } }, say("chain.back"));
  const show = (evidence, button) => {
    from?.removeAttribute("aria-current");
    (from = button).setAttribute("aria-current", "true");
    back.hidden = !reveal(talk, evidence);
  };
  return h("div.columns", talk, h("div.side.stack", side(show)), back);
}
