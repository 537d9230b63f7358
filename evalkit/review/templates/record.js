// What people have decided on a transcript, as the run's record has it.

/** The answer in a label, an overrule or a result, in words. */
function givenText(name, { choice, score, passed }) {
  if (choice != null) return choice;
  if (score != null) return dimensionOf(name) ? scoreText(dimensionOf(name), score) : number(score);
  return say(passed == null ? "session.skip" : passed ? "state.passed" : "state.failed");
}

const signature = ({ person, time }) => [person || say("chain.a_person"), time && moment(time)].filter(Boolean).join(" · ");

const displacedNote = ({ person, name, given, time }) => h("div.notice.small",
  h("b", say("session.displaced", { person, value: givenText(name, given) })), h("p.reasoning", given.reason), h("p.muted", moment(time)));

function entryLine(entry) {
  const { kind, name, given } = entry;
  const what = !given ? say("session.withdrawn") : kind === "note" ? ""
    : kind === "label" ? givenText(name, given) : say(kind === "revision" ? "session.revision" : "session.overruled", { value: givenText(name, given) });
  const why = given?.reason || given?.text || given?.note;
  return h("div.small", h("p.muted", signature(entry)), name && h("p", h("b", name), ` ${what}`), why && h("p.reasoning", why));
}

/** Other people's notes, and all entries in a fold. A note is saved as it grows, and listed once. */
function recordCard(record, reviewer) {
  const notes = record.filter(({ kind, given }) => kind === "note" && given?.text);
  const grew = (entry) => notes.some((later) => later.number > entry.number && later.person === entry.person && later.given.text.startsWith(entry.given.text));
  const entries = record.filter((entry) => entry.kind !== "note" || (notes.includes(entry) && !grew(entry)));
  return entries.length && h("section.card.stack",
    notes.filter(({ stands, person }) => stands && person !== reviewer).map(({ person, given }) =>
      h("div", h("h4.eyebrow", say("session.note_of", { person })), h("p.reasoning", given.text))),
    folded(say("session.history", { n: entries.length }), entries.map(entryLine)));
}
