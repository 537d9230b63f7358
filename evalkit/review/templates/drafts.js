// What was typed and is not saved yet. It outlasts a redraw, another case and a reload of the tab.

/** The drafts of one reviewer on one text, by the id of their field. */
function draftsOf(reviewer, { id, said }) {
  const key = JSON.stringify([reviewer, id, said]);
  const all = () => JSON.parse(sessionStorage.getItem(key) ?? "{}");
  return {
    all,
    get: (field) => all()[field],
    /** A field that is set to `undefined` has no draft. */
    set: (fields) => sessionStorage.setItem(key, JSON.stringify({ ...all(), ...fields })),
  };
}

/** `field`, showing its draft and keeping it up to date. */
function drafted(field, drafts) {
  field.value = drafts.get(field.id) ?? field.value;
  field.addEventListener("input", () => drafts.set({ [field.id]: field.value }));
  return field;
}

/** Run `redraw`, and then put back the scrolling, the open folds and the caret. Says if there was one. */
function keepingPlace(redraw) {
  const panes = () => [...document.querySelectorAll(".talk, .side")];
  const folds = () => [...byId("case").querySelectorAll("details")];
  const nameOf = (fold) => fold.id || fold.firstChild.textContent; // One with an id opens itself.
  const [offsets, top] = [panes().map((pane) => pane.scrollTop), scrollY];
  const open = new Set(folds().filter((fold) => fold.open && !fold.id).map(nameOf));
  const typing = document.activeElement?.matches("textarea, .overrule *") && document.activeElement;
  redraw();
  for (const fold of folds()) fold.open ||= open.has(nameOf(fold));
  panes().forEach((pane, index) => { pane.scrollTop = offsets[index]; });
  scrollTo(0, top);
  const field = typing?.id && byId(typing.id);
  if (!field) return false;
  field.focus({ preventScroll: true });
  if (field.matches("textarea")) field.setSelectionRange(typing.selectionStart, typing.selectionEnd);
  return true;
}
