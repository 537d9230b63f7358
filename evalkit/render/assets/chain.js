// The evidence chain: the verdict, its arithmetic, then each rule and dimension with its quotes.
// Reports arrive without their default values, so every optional field may be missing.

const RUBRIC = JSON.parse(byId("rubric").textContent);
const dimensionOf = (name) => RUBRIC.dimensions.find((dimension) => dimension.name === name);
/** The report with reviewers' overrules applied, as `Report.settled` is in Python. */
const settledOf = (report) => report.final?.report ?? report;
const shareOf = ({ low, high }, score) => (score - low) / (high - low);
const folded = (title, ...parts) => h("details.folded-list", h("summary", title), h("div.stack", ...parts));
const moment = (time) => new Date(time).toLocaleString(LOCALE, { dateStyle: "medium", timeStyle: "short" });

/** Rounded, but never across the line that decides: 59.97 under a pass mark of 60 is not "60". */
function roundedBeside(value, line, digits) {
  const unit = 10 ** digits;
  const rounded = Math.round(value * unit) / unit;
  return value < line && rounded >= line ? Math.floor(value * unit) / unit : rounded;
}

const beside = (value, line, digits) => number(roundedBeside(value, line, digits));

function scoreText(dimension, score, choice) {
  if (choice != null) return choice;
  const word = dimension.words[score - dimension.low];
  if (word) return say(word);
  return `${beside(score, dimension.threshold, 2)} / ${dimension.high}`;
}

function quoteOf(evidence, show) {
  const status = evidence.status ?? "verified";
  const state = status === "verified" ? h("span.muted", `✓ ${say("quote.verified")}`) : h("span.badge.fail", say(`quote.${status}`));
  if (status === "not_found") return h("div.quote.failed", h("s", evidence.claimed), h("span.row", state));
  const place = evidence.source ?? say("quote.turn", { turn: String(evidence.turn) });
  return h(`button.quote${status === "verified" ? "" : ".failed"}`, { type: "button", onclick: (event) => show(evidence, event.currentTarget) },
    evidence.quote && h("q", evidence.quote),
    status === "altered" && h("span.small", say("quote.claimed"), " ", h("i", evidence.claimed)),
    h("span.row", h("span.muted", place), state));
}

const undecidedOf = (report) => (report.dimensions ?? []).filter(({ status }) => status === "undecided").map(({ name }) => name);

function whyVerdict(report) {
  if (report.critical?.length) return say("chain.critical", { names: report.critical.join(", ") });
  if (report.undecided) return say(undecidedOf(report).length ? "chain.undecided" : "chain.no_agent", { names: undecidedOf(report).join(", ") });
  if (report.score == null) return say(`chain.${report.verdict}`);
  if (report.unmet?.length) return say("chain.unmet", { names: report.unmet.join(", ") });
  return say(`chain.${report.verdict}`, { mark: RUBRIC.pass_mark });
}

function arithmetic(report) {
  if (report.score == null) return null;
  const line = (kind, name, how, points) => h(`tr.${kind}`, h("th", { scope: "row" }, name), h("td.number.muted", how), h("td.number", points));
  const counted = (report.dimensions ?? []).filter((result) => result.status === "scored" && result.weight !== 0);
  const weighted = counted.some((result) => (result.weight ?? 1) !== 1);
  return h("table.sum", { "aria-label": say("chain.sum") }, h("tbody",
    counted.map(({ name, score, choice, weight = 1 }) => line("", name,
      scoreText(dimensionOf(name), score, choice) + (weighted ? `, ${say("chain.weight", { weight })}` : ""),
      number(100 * shareOf(dimensionOf(name), score), 1))),
    report.base_score != null && line(counted.length ? "total" : "",
      say(!counted.length ? "chain.start" : weighted ? "chain.weighted_mean" : "chain.mean"), "", beside(report.base_score, RUBRIC.pass_mark, 1)),
    (report.rules ?? []).filter((rule) => rule.penalty && rule.severity !== "critical").map((rule) =>
      line("", rule.name, say(`severity.${rule.severity}`), `−${number(rule.penalty)}`)),
    (report.critical ?? []).map((name) => line("", name, say("severity.critical"), "→ 0")),
    line("total", say("table.score"), report.score === 0 && !report.critical?.length && say("chain.floor"), beside(report.score, RUBRIC.pass_mark, 1))));
}

function subtotals(report) {
  const points = ({ points = 0, possible }) => possible && say("sections.points", { points, possible });
  return report.sections?.length && [h("h3.eyebrow", say("sections.title")), h("table.sum", h("tbody", report.sections.map((section) =>
    h("tr", h("th", { scope: "row" }, section.name), h("td.number.muted", points(section)),
      h("td.number", section.score == null ? "–" : number(section.score, 1))))))];
}

function reviewNotice(report) {
  const reasons = (report.dimensions ?? []).filter(({ doubts }) => doubts?.length).map(({ name, doubts }) =>
    `${name}: ${doubts.map((doubt) => say(`doubt.${doubt}`)).join(" · ")}`);
  if (report.undecided) reasons.unshift(say("doubt.undecided"));
  if (report.outline?.events?.some(({ name }) => name === "addresses_judge")) reasons.push(say("doubt.addresses_judge"));
  return h("div.notice.warn.reasons", h("b", say("finding.review")),
    h("ul", (reasons.length ? reasons : report.review_reasons ?? []).map((reason) => h("li", reason))));
}

function verdictCard(report) {
  const settled = settledOf(report);
  const large = (verdict) => { const element = badge(verdict); element.classList.add("large"); return element; };
  const points = (score) => score != null && h("p.push", h("b.figure", beside(score, RUBRIC.pass_mark, 1)), h("span.muted", " / 100"));
  return h("section.card.stack.verdict",
    h("h2.eyebrow", say(report.final ? "chain.final" : "table.verdict")),
    h("div.row", large(settled.verdict), points(settled.score)),
    h("p", whyVerdict(settled)), arithmetic(settled), subtotals(settled),
    settled.needs_review && reviewNotice(settled),
    report.final && folded([say("chain.machine"), " ", badge(report.verdict), report.score != null && ` ${beside(report.score, RUBRIC.pass_mark, 1)} / 100`],
      h("p", whyVerdict(report)), arithmetic(report)));
}

const overruleOf = (report, kind, name) => report.final?.overrules.find((each) => each.kind === kind && each.name === name);

/** The rules and dimensions that cite a clause and failed, unless a reviewer passed them. */
function breachesOf(report) {
  const isCleared = (kind, { name }) => {
    const overrule = overruleOf(report, kind, name);
    return overrule && (kind === "rule" ? overrule.passed : overrule.score >= dimensionOf(name).threshold);
  };
  const failed = {
    rule: (report.rules ?? []).filter(({ status }) => status === "failed"),
    dimension: (report.dimensions ?? []).filter(({ name, passed }) => passed === false && !dimensionOf(name).is_condition),
  };
  return Object.entries(failed).flatMap(([kind, results]) => results
    .map((result) => ({ result, clause: RUBRIC.clauses[`${kind}:${result.name}`] }))
    .filter(({ result, clause }) => clause && !isCleared(kind, result)));
}

function overruleNote(overrule) {
  if (!overrule) return null;
  const to = overrule.kind === "rule" ? say(overrule.passed ? "state.passed" : "state.failed") : scoreText(dimensionOf(overrule.name), overrule.score, overrule.choice);
  return h("div.notice", h("b", say("chain.overruled", { to })), h("p.reasoning", overrule.reason),
    h("p.small.muted", `${overrule.reviewer} · ${moment(overrule.time)}`));
}

function ruleParts(rule, report, { show, action }) {
  return [
    h("div.row", h("h3", rule.name), h("span.tag", say(`severity.${rule.severity}`)), h("span.push", badge(rule.status))),
    clauseOf(say("clauses.clause"), RUBRIC.clauses[`rule:${rule.name}`]),
    rule.message && h("p.reasoning", rule.message),
    (rule.evidence ?? []).map((evidence) => quoteOf(evidence, show)),
    overruleNote(overruleOf(report, "rule", rule.name)), action?.("rule", rule),
  ];
}

function judgeLine(result) {
  const unchecked = Object.hasOwn(RUBRIC.screening, result.judge) && RUBRIC.screening[result.judge];
  const judge = unchecked ? say("chain.screening", { name: result.judge }) : result.judge;
  return h("p.row.small.muted", h("span", `${judge} · ${say("chain.confidence", { rate: percent(result.confidence ?? 0) })}`),
    result.calibrated ? h("span.tag.pass", say("chain.calibrated")) : h("span.tag.warn", say("chain.uncalibrated")),
    result.fallback && h("span.badge.warn", say("finding.fallback")),
    result.escalated && h("span.tag", say("chain.escalated")),
    unchecked && unchecked.includes(result.name) && !result.calibrated && h("span.tag.warn", say("chain.unchecked")));
}

function adjustments(result) {
  const score = result.uncapped_score ?? result.score;
  const notes = [
    !result.choice && number(result.raw_score ?? score) !== number(score) && say("chain.rescaled", { score: result.raw_score }),
    result.capped_by?.length && say(result.choice ? "choices.capped" : "chain.capped", { score, choice: result.raw_choice, names: result.capped_by.join(", ") }),
    result.hallucination_check === "failed" && say("chain.halved"),
  ];
  return notes.filter(Boolean).map((note) => h("p.notice.warn", note));
}

function opinionOf(opinion, dimension, show) {
  const turns = opinion.turns.length ? ` · #${[...new Set([opinion.turns[0], opinion.turns.at(-1)])].join("–")}` : "";
  const score = (opinion.choice ?? opinion.score) == null ? say("state.not_applicable") : scoreText(dimension, opinion.score, opinion.choice);
  return [
    h("p", h("b", score), h("span.muted.small", ` · ${opinion.judge}${turns} · ${say("chain.confidence", { rate: percent(opinion.confidence) })}`)),
    opinion.reasoning && h("p.reasoning", opinion.reasoning),
    (opinion.evidence ?? []).map((evidence) => quoteOf(evidence, show)),
  ];
}

function labelLine(label, dimension) {
  return h("p.small", h("b", scoreText(dimension, label.score, label.choice)), " ",
    h("span.muted", `${label.rater || say("chain.a_person")} · ${say(`origin.${label.origin}`)}`),
    label.stale && [" ", h("span.tag.warn", say("chain.stale"))], label.note && [" ", h("q", label.note)]);
}

function dimensionCard(result, report, labels, { show, action }) {
  const dimension = dimensionOf(result.name);
  const scored = result.status === "scored";
  const given = labels.filter((label) => label.dimension === result.name);
  return h("section.card.stack",
    h("div.row", h("h3", result.name), dimension.critical && h("span.tag", say("severity.critical")),
      dimension.section && h("span.tag", dimension.section),
      dimension.must_pass && h("span.tag", say("chain.must_pass")),
      h("span.push", scored && h("b", scoreText(dimension, result.score, result.choice))),
      !scored ? badge(result.status) : dimension.is_condition ? h("span.tag", say(dimension.is_category ? "choices.category" : "chain.condition")) : badge(result.passed ? "passed" : "failed")),
    scored && !dimension.is_condition && h(`div.meter${result.passed ? ".passed" : ""}`, {
      style: `--at:${shareOf(dimension, result.score)};--line-at:${shareOf(dimension, dimension.threshold)}`,
      title: say("chart.passes_from", { mark: dimension.threshold }),
    }),
    clauseOf(say("clauses.clause"), RUBRIC.clauses[`dimension:${result.name}`]),
    h("p.small.muted", dimension.question),
    result.error && h("p.notice.warn", result.error),
    result.reasoning && h("p.reasoning", result.reasoning),
    (result.evidence ?? []).map((evidence) => quoteOf(evidence, show)),
    scored && [adjustments(result), judgeLine(result)],
    result.opinions?.length && folded(say("chain.opinions", { n: result.opinions.length }),
      result.opinions.map((opinion) => opinionOf(opinion, dimension, show))),
    given.length && h("div", h("h4.eyebrow", say("chain.labels")), given.map((label) => labelLine(label, dimension))),
    overruleNote(overruleOf(report, "dimension", result.name)), action?.("dimension", result));
}

/** Whether a dimension did not apply, or is a condition that did not hold, with no doubt or word from a person. */
function isIdle({ name, status, passed, doubts }, report, labels) {
  if (doubts?.length || overruleOf(report, "dimension", name) || labels.some(({ dimension }) => dimension === name)) return false;
  return ["skipped", "not_applicable"].includes(status) || (dimensionOf(name).is_condition && passed === false);
}

/** `hooks.show(evidence, button)` follows a quote; `hooks.action(kind, result)` may add a control. */
function chain(report, labels, hooks) {
  const rules = report.rules ?? [];
  const open = rules.filter((rule) => ["failed", "error"].includes(rule.status) || overruleOf(report, "rule", rule.name));
  const quiet = ["passed", "skipped"].map((status) => {
    const some = rules.filter((rule) => rule.status === status && !open.includes(rule));
    return some.length && folded(say(`chain.rules_${status}`, { n: some.length }), some.map((rule) => ruleParts(rule, report, hooks)));
  }).filter(Boolean);
  // Under a policy, the breaches come first, and the many clauses that did not apply are folded.
  const broken = new Set(breachesOf(report).map(({ result }) => result));
  const results = [...report.dimensions ?? []].sort((a, b) => broken.has(b) - broken.has(a));
  const idle = !Object.keys(RUBRIC.clauses).length ? [] : results.filter((result) => isIdle(result, report, labels));
  const card = (result) => dimensionCard(result, report, labels, hooks);
  return h("div.chain.stack", verdictCard(report),
    open.map((rule) => h("section.card.stack", ruleParts(rule, report, hooks))),
    results.filter((result) => !idle.includes(result)).map(card),
    idle.length && folded(say("clauses.idle", { n: idle.length }), idle.map(card)),
    quiet.length && h("section.card.stack", quiet));
}
