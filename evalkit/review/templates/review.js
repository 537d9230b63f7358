// The page shows what the server last said. Steps run in order, so fast typing loses no key.

const TOKEN = new URLSearchParams(location.search).get("token");
let view = null;
let cursor = -1; // The dimension that a key scores; none once all are answered.
let note = "";
let steps = Promise.resolve();

async function ask(path, body) {
  const options = { headers: { Authorization: `Bearer ${TOKEN}`, "Content-Type": "application/json" } };
  if (body) Object.assign(options, { method: "POST", body: JSON.stringify(body), keepalive: true });
  const response = await fetch(`api/${path}`, options).catch(() => { throw new Error(say("session.offline")); });
  if (!response.ok) throw new Error(await response.text());
  byId("problem").hidden = true;
  return response.json();
}

function step(work) {
  steps = steps.then(work).catch((error) => {
    byId("problem").textContent = error.message;
    byId("problem").hidden = false;
    byId("problem").scrollIntoView({ block: "nearest" });
  });
}

const isAnswered = ({ name }) => Object.hasOwn(view.answers, name);

function receive(next, status = "") {
  const same = next.id != null && next.id === view?.id;
  view = next;
  if (!same) note = view.note ?? "";
  cursor = view.id == null ? -1 : RUBRIC.dimensions.findIndex((dimension) => !isAnswered(dimension));
  history.replaceState(null, "", view.id == null ? location.search : `#${new URLSearchParams({ id: view.id })}`);
  draw(same, status);
}

const openCase = (id) => step(async () => {
  try {
    receive(await ask(id ? `case?${new URLSearchParams({ id })}` : "case"));
  } catch (error) {
    if (id && !view) receive(await ask("case")); // A link to a wrong id must not leave an empty page.
    throw error;
  }
});
const undo = () => step(async () => view.can_undo && receive(await ask("undo", {}), say("session.undone")));
const mayLeave = () => Boolean(view.report) || view.origin !== "random";
const leave = () => step(async () => view.id != null && mayLeave() && receive(await ask("next", { id: view.id })));
const send = async (path, body) => receive(await ask(path, { id: view.id, ...body }), `✓ ${say("session.saved")}`);

const saveNote = () => step(async () => {
  await ask("note", { id: view.id, note });
  const labelled = Object.values(view.answers).some((score) => score != null);
  byId("status").textContent = labelled ? `✓ ${say("session.saved")}` : say("session.note_waits");
});

const undoButton = () => h("button", { type: "button", id: "undo", disabled: !view.can_undo && "", onclick: undo },
  say("session.undo"), " ", h("kbd", "u"));

function scoring(status) {
  const questions = RUBRIC.dimensions.map((dimension, index) => question(dimension, {
    answer: isAnswered(dimension) ? view.answers[dimension.name] : undefined,
    judged: view.report?.dimensions.find(({ name }) => name === dimension.name),
    current: index === cursor,
    choose: (score) => step(() => send("label", { dimension: dimension.name, score, note })),
  }));
  return h("section.card.stack.scoring",
    questions.length && [
      h("h2.eyebrow", say("session.scores")), !view.report && h("p.notice.small", say("session.blind")),
      view.origin === "queue" && view.report?.needs_review && reviewNotice(view.report), h("div", questions),
      h("textarea", { id: "note", rows: 1, maxlength: 5000, placeholder: `${say("session.note")} · c`, "aria-label": say("session.note"),
        oninput: (event) => { note = event.target.value; }, onchange: saveNote }, note),
    ],
    h("div.row", undoButton(), h("span.muted.small", { id: "status", role: "status" }, status),
      h(`button.push${cursor < 0 ? ".primary" : ""}`, { type: "button", id: "next", disabled: !mayLeave() && "", onclick: leave },
        say("session.next"), " ", h("kbd", "Enter"))));
}

function action(kind, result) {
  const about = { kind, name: result.name };
  return overruleForm(kind, result, overruleOf(view.report, kind, result.name), {
    save: (value, reason) => step(() => send("overrule", { ...about, value, reason })),
    withdraw: () => step(() => send("withdraw", about)),
  });
}

function draw(same, status) {
  fill(byId("progress"), Object.entries(view.progress).filter(([, [, total]]) => total).map(([origin, [count, total]]) =>
    h("label", say(`origin.${origin}`), h("progress", { value: count, max: total }), h("b", say("rate.of", { count, total })))));
  if (view.id == null) {
    return fill(byId("case"), h("section.card.stack.finished", h("h1", say("session.done")), h("p.muted", say("session.done_how")), undoButton()));
  }
  const panes = () => [...document.querySelectorAll(".talk, .side")];
  const [offsets, top, typing] = [panes().map((pane) => pane.scrollTop), scrollY, document.activeElement?.id === "note"];
  fill(byId("case"), caseHead(view.transcript, h("span.tag", say(`origin.${view.origin}`))),
    columns(view.transcript, view.report ?? { outline: view.outline }, (show) =>
      [scoring(status), view.report && chain(view.report, view.labels, { show, action })]));
  if (same) panes().forEach((pane, index) => { pane.scrollTop = offsets[index]; });
  scrollTo(0, same ? top : 0);
  const field = same && typing ? byId("note") : document.querySelector(".ask[aria-current] input");
  (field ?? document.querySelector(".talk")).focus({ preventScroll: true });
  if (field === byId("note")) field?.setSelectionRange(note.length, note.length);
}

function press(key) {
  const count = RUBRIC.dimensions.length;
  if (view?.id == null || !count) return null;
  if (key === "j" || key === "k") {
    cursor = key === "j" ? (cursor + 1) % count : (Math.max(cursor, 0) + count - 1) % count;
    return draw(true);
  }
  const dimension = RUBRIC.dimensions[cursor];
  const level = dimension && (key === "s" ? { score: null } : levelsOf(dimension)?.find(({ keys }) => keys.includes(key)));
  return level && send("label", { dimension: dimension.name, score: level.score, note });
}

addEventListener("keydown", (event) => {
  const ends = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
  if (event.target.id === "note" && ends && !event.isComposing) {
    event.preventDefault();
    return document.querySelector(".talk").focus({ preventScroll: true });
  }
  if (!isShortcut(event) || event.repeat) return;
  const key = event.key.toLowerCase();
  const field = { c: byId("note"), "/": byId("open").elements.wanted }[key];
  if (field) {
    event.preventDefault();
    field.focus();
  } else if (key === "u") undo();
  else if (key !== "enter") step(() => press(key));
  else if (!event.target.matches("button, summary, a")) leave();
});

byId("open").addEventListener("submit", (event) => {
  event.preventDefault();
  openCase(event.target.elements.wanted.value.trim());
  event.target.reset();
});

const wanted = () => new URLSearchParams(location.hash.slice(1)).get("id");
addEventListener("hashchange", () => openCase(wanted()));
openCase(wanted());
