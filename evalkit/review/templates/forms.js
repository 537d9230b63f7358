// The controls for scoring and overruling. They report what was chosen, and keep only drafts.

/** A dimension's answers, each with its value, name and keys; null for a scale too long to list. */
function levelsOf({ low, words, keys, choices }) {
  if (choices.length) return choices.map((name, index) => ({ value: name, name, keys: keys?.[index] ?? [] }));
  return keys && keys.map((keys, index) =>
    ({ value: low + index, name: words.length ? say(words[index]) : number(low + index), keys }));
}

const numberField = ({ low, high, name }, more) =>
  h("input", { type: "number", min: low, max: high, step: "any", required: "", placeholder: `${low}–${high}`, "aria-label": name, ...more });

const listField = (levels, chosen, more) => h("select", { required: "", ...more }, h("option", { value: "" }, "–"),
  levels.map(({ value, name }) => h("option", { value, selected: value === chosen && "" }, name)));

const valueOf = (field, dimension) => (dimension?.choices.length ? field.value : Number(field.value));

/** The judge's answer, marked by whether the reviewer's agrees with it. */
function judgeBadge(dimension, answer, judged) {
  if (answer == null || judged?.status !== "scored") return null;
  const agrees = dimension.choices.length ? answer === judged.choice : (answer >= dimension.threshold) === judged.passed;
  return h(`span.push.badge.${agrees ? "pass" : "warn"}`, say("session.judge", { score: givenText(dimension.name, judged) }));
}

function question(dimension, { answer, judged, current, drafts, choose }) {
  const button = (value, name, key, kind = "") => h(`button.${kind}`,
    { type: "button", id: `score-${dimension.name}-${value}`, "aria-pressed": String(answer === value), onclick: () => choose(value) },
    name, current && key !== name && [" ", h("kbd", key)]);
  const [levels, id] = [levelsOf(dimension), `answer-${dimension.name}`];
  const onsubmit = (event) => {
    event.preventDefault();
    choose(valueOf(event.target.elements[0], dimension));
  };
  const controls = dimension.keys ? levels.map(({ value, name, keys }) => button(value, name, keys[0]))
    : levels ? listField(levels, answer, { id, "aria-label": dimension.name, onchange: (event) => event.target.form.requestSubmit() })
    : drafted(numberField(dimension, { id, value: answer }), drafts);
  const meanings = dimension.keys || !levels ? Object.entries(dimension.levels).sort(([a], [b]) => a - b) : [];
  return h("div.ask.stack", { role: "group", "aria-label": dimension.name, "aria-current": current && "step" },
    h("div.row", h("h3", dimension.name), judgeBadge(dimension, answer, judged)),
    h(current ? "p" : "p.muted", dimension.question),
    h(`form.levels${dimension.choices.length ? ".named" : ""}`, { onsubmit }, controls, button(null, say("session.skip"), "s", "skip")),
    current && meanings.length && h("dl.meanings.small.muted", meanings.map(([level, text]) => [h("dt", level), h("dd", text)])),
    current && dimension.guidance.map((piece) => h("p.small.muted", piece)));
}

/** `standing` are the overrules that stand on this rule or dimension; the last is in force. */
function overruleForm(kind, name, { standing, reviewer, drafts, save, withdraw }) {
  const dimension = kind === "dimension" ? dimensionOf(name) : null;
  const levels = dimension ? levelsOf(dimension) : [{ value: 1, name: say("state.passed") }, { value: 0, name: say("state.failed") }];
  const [fold, valueId, reasonId] = ["fold", "value", "reason"].map((field) => `${field}-${kind}-${name}`);
  const value = drafted(levels ? listField(levels, null, { id: valueId }) : numberField(dimension, { id: valueId }), drafts);
  const reason = drafted(h("textarea", { id: reasonId, required: "", rows: 2 }), drafts);
  const onsubmit = (event) => {
    event.preventDefault();
    save(valueOf(value, dimension), reason.value, [fold, valueId, reasonId]);
  };
  const other = standing.length && standing.at(-1).person !== reviewer && standing.at(-1).person;
  const form = folded(say("session.overrule"), h("form.overrule.stack", { onsubmit },
    other && h("p.notice.warn.small", say("session.displaces", { person: other })),
    h("label", say("session.decision"), value), h("label", say("session.reason"), reason), h("p", h("button.primary", say("session.save")))));
  Object.assign(form, { id: fold, open: Boolean(drafts.get(fold)) });
  form.firstChild.addEventListener("click", () => drafts.set({ [fold]: !form.open }));
  return [
    standing.slice(0, -1).map(displacedNote),
    standing.some(({ person }) => person === reviewer) && h("p", h("button.small", { type: "button", onclick: withdraw }, say("session.withdraw"))),
    form,
  ];
}
