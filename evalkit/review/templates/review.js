// The page shows what the server last said. Steps run in order, so fast typing loses no key.

const TOKEN = new URLSearchParams(location.search).get("token");
const START = JSON.parse(byId("start").textContent);
let reviewer = sessionStorage.getItem("reviewer") ?? START.reviewer;
let view = null;
let cursor = -1; // The dimension that a key scores; none once all are answered.
let warned = false; // Of an unsaved overrule on this case.
let steps = Promise.resolve();
let noteTimer;

const drafts = (of = view) => draftsOf(reviewer, of);
const about = ({ id, said, seen } = view) => ({ id, said, seen });
const isSame = (one, other) => one?.id === other?.id && one?.said === other?.said;
const isAnswered = ({ name }) => Object.hasOwn(view.answers, name);
const hasUnsavedReason = () => Object.entries(drafts().all()).some(([field, text]) => field.startsWith("reason-") && text.trim());

async function ask(path, body, query = {}) {
  const options = { headers: { Authorization: `Bearer ${TOKEN}`, "Content-Type": "application/json" } };
  // `keepalive` lets a request outlive the tab, but only a small one.
  if (body) Object.assign(options, { method: "POST", body: JSON.stringify(body), keepalive: JSON.stringify(body).length < 20000 });
  const response = await fetch(`api/${path}?${new URLSearchParams({ ...query, reviewer })}`, options)
    .catch(() => { throw new Error(say("session.offline")); });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

/** Do `work` after the steps before it. Nothing goes on while the note cannot be saved. */
function step(work, noted = view) {
  steps = steps.then(() => saveNote(noted)).then(work).catch((error) => {
    byId("problem").textContent = error.message;
    byId("problem").hidden = false;
    byId("problem").scrollIntoView({ block: "nearest" });
  });
}

/** A step on the case that is on the page now. It is dropped if another has come by its turn. */
function stepHere(work) {
  const here = view;
  step(() => here?.id != null && isSame(here, view) && work());
}

function receive(next, status = "") {
  const same = next.id != null && isSame(next, view);
  history.replaceState(null, "", next.id == null ? location.search : `#${new URLSearchParams({ id: next.id })}`);
  if (next.id != null && next.rubric !== START.rubric) return location.reload();
  view = next;
  warned &&= same;
  cursor = view.id == null ? -1 : RUBRIC.dimensions.findIndex((dimension) => !isAnswered(dimension));
  byId("problem").hidden = true;
  draw(same, status);
  if (!same && drafts().get("note") != null) step();
}

async function saveNote(of) {
  const { note, before } = of ? drafts(of).all() : {};
  if (note == null) return;
  const saved = await ask("note", { ...about(of), note, before }).catch((error) => {
    if (error.status === 404) drafts(of).set({ note: undefined }); // The transcript was erased.
    throw error;
  });
  // More may have been typed meanwhile, and the saved note may hold another window's words too.
  const typed = drafts(of).get("note");
  const shown = saved.note === note ? typed : `${saved.note}${typed.startsWith(note) ? typed.slice(note.length) : `\n${typed}`}`;
  drafts(of).set({ note: shown === saved.note ? undefined : shown, before: saved.note });
  if (!isSame(of, view)) return;
  view.note = saved.note;
  if (shown !== typed) byId("note").value = shown;
  if (shown === saved.note) byId("status").textContent = `✓ ${say("session.saved")}`;
  byId("problem").hidden = true;
}

function typeNote(event) {
  const here = view;
  drafts().set({ note: event.target.value, ...(drafts().get("note") == null && { before: view.note }) });
  byId("status").textContent = "";
  clearTimeout(noteTimer);
  noteTimer = setTimeout(() => step(null, here), 1000);
}

/** Save something, and then drop the drafts `fields`. A conflict shows what was decided meanwhile. */
async function send(path, body, fields = []) {
  const next = await ask(path, { ...about(), ...body }).catch(async (error) => {
    if (error.status === 409) receive(await ask("case", null, { id: view.id, said: view.said }));
    throw error;
  });
  drafts().set(Object.fromEntries(fields.map((field) => [field, undefined])));
  receive(next, `✓ ${say("session.saved")}`);
}

const label = ({ name }, score) => send("label", { dimension: name, score }, [`answer-${name}`]);
const openCase = (id) => step(async () => {
  try {
    receive(await ask("case", null, id ? { id } : {}));
  } catch (error) {
    if (id && !view) receive(await ask("case")); // A link to a wrong id must not leave an empty page.
    throw error;
  }
});
const undo = () => step(async () => view?.can_undo && receive(await ask("undo", {}), say("session.undone")));
const mayLeave = () => Boolean(view.report) || view.origin !== "random" || view.replaced;
const leave = () => stepHere(async () => {
  if (!mayLeave()) return;
  if (hasUnsavedReason() && !warned) {
    warned = true;
    throw new Error(say("session.unsaved"));
  }
  receive(await ask("next", about()));
});

const undoButton = () => h("button", { type: "button", id: "undo", disabled: !view.can_undo && "", onclick: undo },
  say("session.undo"), " ", h("kbd", "u"));

function scoring(status) {
  const questions = RUBRIC.dimensions.map((dimension, index) => question(dimension, {
    answer: isAnswered(dimension) ? view.answers[dimension.name] : undefined,
    judged: view.report?.dimensions.find(({ name }) => name === dimension.name),
    current: index === cursor,
    drafts: drafts(),
    choose: (value) => stepHere(() => label(dimension, value)),
  }));
  const note = drafts().get("note") ?? view.note;
  return h("section.card.stack.scoring",
    view.replaced && h("p.notice.warn.small", say("session.replaced")),
    questions.length && [
      h("h2.eyebrow", say("session.scores")), !view.report && h("p.notice.small", say("session.blind")),
      view.revised && h("p.notice.small", say("session.revised")),
      view.origin === "queue" && view.report && settledOf(view.report).needs_review && reviewNotice(settledOf(view.report)), h("div", questions),
    ],
    h("textarea", { id: "note", rows: 1, placeholder: `${say("session.note")} · c`, "aria-label": say("session.note"),
      oninput: typeNote, onchange: () => step() }, note),
    h("div.row", undoButton(), h("span.muted.small", { id: "status", role: "status" }, status),
      h(`button.push${cursor < 0 ? ".primary" : ""}`, { type: "button", id: "next", disabled: !mayLeave() && "", onclick: leave },
        say("session.next"), " ", h("kbd", "Enter"))));
}

function action(kind, { name }) {
  const { seen } = view; // What the reviewer has before them, and not what arrives before the save.
  return overruleForm(kind, name, {
    standing: view.record.filter((entry) => entry.stands && entry.kind === kind && entry.name === name),
    reviewer,
    drafts: drafts(),
    save: (value, reason, fields) => stepHere(() => send("overrule", { kind, name, value, reason, seen }, fields)),
    withdraw: () => stepHere(() => send("withdraw", { kind, name })),
  });
}

function draw(same, status) {
  fill(byId("progress"), Object.entries(view.progress).filter(([, [, total]]) => total).map(([origin, [count, total]]) =>
    h("label", say(`origin.${origin}`), h("progress", { value: count, max: total }), h("b", say("rate.of", { count, total })))));
  if (view.id == null) {
    return fill(byId("case"), h("section.card.stack.finished", h("h1", say("session.done")), h("p.muted", say("session.done_how")), undoButton()));
  }
  const redraw = () => fill(byId("case"), caseHead(view.transcript, h("span.tag", say(`origin.${view.origin}`))),
    columns(view.transcript, view.report ?? { outline: view.outline }, (show) =>
      [scoring(status), view.report && chain(view.report, view.labels, { show, action }), recordCard(view.record, reviewer) || null]));
  if (same && keepingPlace(redraw)) return;
  if (!same) {
    redraw();
    scrollTo(0, 0);
  }
  (document.querySelector(".ask[aria-current] input") ?? document.querySelector(".talk")).focus({ preventScroll: true });
}

function press(key) {
  const count = RUBRIC.dimensions.length;
  if (count && (key === "j" || key === "k")) {
    cursor = key === "j" ? (cursor + 1) % count : (Math.max(cursor, 0) + count - 1) % count;
    return draw(true);
  }
  const dimension = RUBRIC.dimensions[cursor];
  const level = dimension && (key === "s" ? { value: null } : levelsOf(dimension)?.find(({ keys }) => keys.includes(key)));
  return level && label(dimension, level.value);
}

/** Show the work of the reviewer `name`, or ask for a name. Each tab has its own. */
function signIn(name) {
  [reviewer, view] = [name.normalize().trim().replace(/\s+/g, " "), null];
  sessionStorage.setItem("reviewer", reviewer);
  byId("sign-in").hidden = Boolean(reviewer);
  byId("open").hidden = byId("differences").hidden = !reviewer;
  byId("differences").href = `disagreements?${new URLSearchParams({ token: TOKEN, reviewer })}`;
  for (const id of ["case", "progress"]) fill(byId(id));
  fill(byId("who"), reviewer && [` · ${say("session.reviewer", { name: reviewer })}`,
    h("button", { type: "button", onclick: () => step(() => signIn("")) }, say("session.change_name"))]);
  if (reviewer) openCase(wanted());
  else byId("sign-in").elements.reviewer.focus();
}

addEventListener("keydown", (event) => {
  const ends = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
  if (event.target.id === "note" && ends && !event.isComposing) {
    event.preventDefault();
    step();
    return document.querySelector(".talk").focus({ preventScroll: true });
  }
  if (!isShortcut(event) || event.repeat || !view) return;
  const key = event.key.toLowerCase();
  const field = { c: byId("note"), "/": byId("open").elements.wanted }[key];
  if (field) {
    event.preventDefault();
    field.focus();
  } else if (key === "u") undo();
  else if (key !== "enter") stepHere(() => press(key));
  else if (!event.target.matches("button, summary, a")) leave();
});

// The second half of a double click would hit whatever has taken the first button's place.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button:not(#undo)")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

addEventListener("beforeunload", (event) => {
  if (view?.id == null) return;
  step();
  if (hasUnsavedReason() || drafts().get("note") != null) event.preventDefault();
});

for (const [form, submit] of Object.entries({ open: openCase, "sign-in": signIn })) {
  byId(form).addEventListener("submit", (event) => {
    event.preventDefault();
    submit(event.target.elements[0].value.trim());
    event.target.reset();
  });
}

const wanted = () => new URLSearchParams(location.hash.slice(1)).get("id");
addEventListener("hashchange", () => reviewer && openCase(wanted()));
signIn(reviewer);
