// The controls for scoring and overruling. They report what was chosen, and keep no state.

/** A dimension's levels, each with its keys; null for a scale too long for one key a level. */
const levelsOf = ({ low, words, keys }) => keys && keys.map((keys, index) =>
  ({ score: low + index, name: words.length ? say(words[index]) : number(low + index), keys }));

const numberField = ({ low, high, name }, more) =>
  h("input", { type: "number", min: low, max: high, step: "any", required: "", placeholder: `${low}–${high}`, "aria-label": name, ...more });

function question(dimension, { answer, judged, current, choose }) {
  const choice = (score, name, key, kind = "") => h(`button.${kind}`,
    { type: "button", id: `score-${dimension.name}-${score}`, "aria-pressed": String(answer === score), onclick: () => choose(score) },
    name, current && key !== name && [" ", h("kbd", key)]);
  const typed = (event) => {
    event.preventDefault();
    choose(event.target.elements[0].valueAsNumber);
  };
  const meanings = Object.entries(dimension.levels).sort(([a], [b]) => a - b);
  const compared = answer != null && judged?.score != null;
  const agrees = compared && (answer >= dimension.threshold) === judged.passed;
  return h("div.ask.stack", { role: "group", "aria-label": dimension.name, "aria-current": current && "step" },
    h("div.row", h("h3", dimension.name), compared &&
      h(`span.push.badge.${agrees ? "pass" : "warn"}`, say("session.judge", { score: scoreText(dimension, judged.score) }))),
    h(current ? "p" : "p.muted", dimension.question),
    h("form.levels", { onsubmit: typed },
      levelsOf(dimension)?.map(({ score, name, keys }) => choice(score, name, keys[0])) ?? numberField(dimension, { value: answer }),
      choice(null, say("session.skip"), "s", "skip")),
    current && meanings.length && h("dl.meanings.small.muted", meanings.map(([level, text]) => [h("dt", level), h("dd", text)])));
}

function overruleForm(kind, result, existing, { save, withdraw }) {
  if (existing) return h("p", h("button.small", { type: "button", onclick: withdraw }, say("session.withdraw")));
  const dimension = kind === "dimension" && dimensionOf(result.name);
  const choices = dimension ? levelsOf(dimension) : [{ score: 1, name: say("state.passed") }, { score: 0, name: say("state.failed") }];
  const value = !choices ? numberField(dimension) : h("select", { required: "" },
    h("option", { value: "" }, "–"), choices.map(({ score, name }) => h("option", { value: score }, name)));
  const reason = h("textarea", { required: "", rows: 2, maxlength: 5000 });
  const onsubmit = (event) => {
    event.preventDefault();
    save(Number(value.value), reason.value);
  };
  return folded(say("session.overrule"), h("form.overrule.stack", { onsubmit },
    h("label", say("session.decision"), value), h("label", say("session.reason"), reason), h("p", h("button.primary", say("session.save")))));
}
