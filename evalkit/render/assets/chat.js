// A transcript as a chat, with its key events and the places that a report quotes.

/** For each highlight, the quotes that it is a part of. */
const QUOTES_OF = new WeakMap();

/** Every quote of a report that has a place, with the name of what cites it. */
function citations(report, breaches) {
  return [...report?.rules ?? [], ...report?.dimensions ?? []].flatMap((result) =>
    [result, ...result.opinions ?? []].flatMap((part) => part.evidence ?? [])
      .filter((evidence) => evidence.start != null)
      .map((evidence) => ({ evidence, name: result.name, breach: result.status === "failed" || breaches.some((each) => each.result === result) })));
}

/** `text` with a <mark> at each citation. Offsets count code points, and JavaScript does not. */
function highlighted(text, cited) {
  if (!cited.length) return text;
  const points = Array.from(text);
  const ends = cited.flatMap(({ evidence }) => [evidence.start, evidence.end]);
  const cuts = [...new Set([0, points.length, ...ends])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const piece = points.slice(cuts[index], end).join("");
    const over = cited.filter(({ evidence }) => evidence.start <= cuts[index] && end <= evidence.end);
    if (!over.length) return piece;
    const mark = h("mark", { title: [...new Set(over.map(({ name }) => name).filter(Boolean))].join(", ") }, piece);
    const quoted = over.filter(({ name }) => name);
    mark.classList.toggle("altered", quoted.length > 0 && quoted.every(({ evidence }) => evidence.status === "altered"));
    mark.classList.toggle("breach", over.some(({ breach }) => breach));
    QUOTES_OF.set(mark, over.map(({ evidence }) => evidence));
    return mark;
  });
}

function fold(heading, text, cited, code) {
  return h(`details.fold${code ? ".code" : ""}${cited.length ? ".cited" : ""}`,
    h("summary", heading, cited.length && h("span.tag.warn", say("chat.quoted")), h("span.peek", text.slice(0, 160))),
    h("div.said", { tabindex: 0 }, highlighted(text, cited)));
}

/** The time as it was recorded, not moved into the reader's zone; the day only where it changes. */
function clock(turn, before) {
  if (turn.time) return turn.time.slice(before?.time?.startsWith(turn.time.slice(0, 10)) ? 11 : 0, 16).replace("T", " ");
  if (turn.offset == null) return "";
  return `${Math.floor(turn.offset / 60)}:${String(Math.floor(turn.offset % 60)).padStart(2, "0")}`;
}

const clauseOf = (title, clause) => clause && h("blockquote.clause", h("b", title), clause);

/** The turns that broke a clause: the agent's, or else those to which the agent did not react. */
function breachingTurns({ evidence = [] }, turns) {
  const quoted = evidence.filter(({ turn, status = "verified" }) => turn != null && status === "verified").map(({ turn }) => turn);
  const own = quoted.filter((index) => ["agent", "tool_call"].includes(turns[index].role));
  return own.length ? own : quoted;
}

function chatTurn(turn, index, before, cited, events, breaches) {
  const clauses = breaches.map(({ result, clause }) => clauseOf(say("clauses.broken", { name: result.name }), clause));
  const text = turn.text ?? "";
  const place = h("span", `#${index}`);
  const tags = [...new Set(events.map(({ name }) => name))].map((name) => h("span.tag.warn", named("event", name)));
  const role = say(`role.${turn.role}`);
  const at = { "data-turn": index, tabindex: -1 };
  if (["tool_call", "tool_result", "system"].includes(turn.role)) {
    if (turn.is_error && !tags.length) tags.push(h("span.tag.warn", say("event.tool_error")));
    const heading = [place, h("span", role), turn.tool && h("b", turn.tool), tags];
    return h("li.turn.folded", at, fold(heading, text, cited, turn.role !== "system"), clauses);
  }
  const time = clock(turn, before);
  return h(`li.turn.${turn.role}`, at,
    h("div.who", h("b", role), turn.speaker && h("bdi", turn.speaker), place, time && h("span", time), tags),
    h("div.said", highlighted(text, cited)), clauses);
}

/** What the agent or the judge had beside the turns. The policy is shown only where it is quoted. */
function documents(transcript, cited, policy) {
  const of = (source) => cited.filter(({ evidence }) => evidence.source === source);
  const folds = (transcript.context ?? []).map((text, i) => fold(h("b", `context[${i}]`), text, of(`context[${i}]`)));
  if (policy && of("policy").length) folds.push(fold(h("b", "policy"), policy, of("policy")));
  for (const name of ["expected", "state"]) {
    if (!Object.keys(transcript[name] ?? {}).length) continue;
    // Offsets into data count the judge's own JSON, so a quote from it opens the whole.
    folds.push(h("div", { "data-source": name }, fold(h("b", name), JSON.stringify(transcript[name], null, 2), [], true)));
  }
  for (const source of new Set(cited.map(({ evidence }) => evidence.source).filter((name) => /^(expected|state)\b/.test(name)))) {
    const value = source.split(".").reduce((outer, key) => outer?.[key], transcript);
    if (typeof value === "string") folds.push(fold(h("b", source), value, of(source)));
  }
  return folds.length && h("div.documents.stack", h("h3.eyebrow", say("chat.documents")), folds);
}

/** `breaches` are the failed results that cite a clause, each as `{ result, clause }`. `linked` is one more place to mark. */
function chat(transcript, report, policy, breaches = [], linked = null) {
  const cited = citations(report, breaches);
  if (linked?.start != null) cited.push({ evidence: linked, name: "" });
  const { events = [], segments = [] } = report?.outline ?? {};
  const turns = transcript.turns.map((turn, index) => {
    const segment = segments.findIndex(([first]) => first === index);
    return [
      segment > 0 && h("li.segment", say("chat.segment", { n: segment + 1 })),
      chatTurn(turn, index, transcript.turns[index - 1],
        cited.filter(({ evidence }) => evidence.turn === index), events.filter((event) => event.turn === index),
        breaches.filter(({ result }) => breachingTurns(result, transcript.turns).includes(index))),
    ];
  });
  return h("div", h("ol.chat", turns), documents(transcript, cited, policy));
}

const marksOf = (root, evidence) =>
  [...root.querySelectorAll("mark")].filter((mark) => QUOTES_OF.get(mark)?.includes(evidence));

/** Bring a quote, or else its turn, into view. Returns the element that is shown. */
function reveal(root, evidence) {
  for (const mark of root.querySelectorAll("mark.current")) mark.classList.remove("current");
  const marks = marksOf(root, evidence);
  for (const mark of marks) mark.classList.add("current");
  const place = evidence.source ? `[data-source="${CSS.escape(evidence.source.split(".")[0])}"]` : `[data-turn="${evidence.turn}"]`;
  const target = marks[0] ?? root.querySelector(place);
  const folded = target?.closest("details") ?? target?.querySelector("details");
  if (folded) folded.open = true;
  target?.scrollIntoView({ block: "center" });
  return target;
}
