// The address says what is shown, so a link keeps the selection: #list&verdict=fail&case=t7&at=3.0.24

const currentState = () => new URLSearchParams(location.hash.slice(1));

/** The address with these parameters changed; an empty one is dropped. */
function address(changes) {
  const state = currentState();
  state.delete("list");
  for (const [name, value] of Object.entries(changes)) value ? state.set(name, value) : state.delete(name);
  return String(state) ? `#list&${state}` : "#list";
}

/** A quote's place in an address is `TURN.START.END`, or `SOURCE.START.END` for a document. */
const placeText = ({ turn, source, start, end }) => [source ?? turn, start, end].join(".");

function placeOf(text) {
  const [, where, start, end] = text?.match(/^(.+)\.(\d*)\.(\d*)$/s) ?? [];
  if (!where) return null;
  return { ...(/^\d+$/.test(where) ? { turn: Number(where) } : { source: where }), ...(end && { start: Number(start), end: Number(end) }) };
}

function caseNavigation(found, row) {
  const index = found.indexOf(row);
  const step = (by, name, key) => {
    const other = index >= 0 && found[index + by];
    return h("button", { type: "button", "data-key": key, disabled: !other && "",
      onclick: () => location.replace(address({ case: other.id, at: "" })) }, say(`table.${name}_case`), " ", h("kbd", key));
  };
  const page = index >= PAGE_SIZE ? Math.floor(index / PAGE_SIZE) + 1 : "";
  return h("nav.row.no-print.small",
    h("a.button", { href: address({ case: "", at: "", page }), "data-key": "Escape" }, `← ${say("table.title")} `, h("kbd", "Esc")),
    h("span.push.muted", index >= 0 && say("rate.of", { count: index + 1, total: found.length })),
    step(-1, "previous", "k"), step(1, "next", "j"));
}

async function caseView(id, rows, found, linked) {
  const row = rows.find((each) => each.id === id);
  if (!row) return [caseNavigation(found, row), caseHead({ id }), h("p.notice.warn", say("notice.no_case"))];
  const [transcript, report, labels] = await loadCase(row);
  const side = (show) => chain(report, labels, { show(evidence, button) {
    history.replaceState(null, "", address({ at: placeText(evidence) }));
    show(evidence, button);
  } });
  return [caseNavigation(found, row), caseHead(transcript), columns(transcript, report, side, linked)];
}

async function start() {
  const rows = await loadRows();
  const layout = tableColumns(rows);
  let latest = 0;
  let opened = null;

  function change(changes) {
    history.replaceState(null, "", address({ page: "", ...changes }));
    render(Boolean(changes.page));
  }

  async function render(arrived) {
    const ticket = ++latest;
    const state = currentState();
    const id = state.get("case");
    showFilters(state);
    const found = await select(rows, layout, state);
    const linked = placeOf(state.get("at"));
    const view = id && await caseView(id, rows, found, linked);
    if (ticket !== latest) return;
    byId("overview").hidden = Boolean(id);
    byId("case").hidden = !id;
    fill(byId("case"), view);
    if (id) {
      scrollTo(0, 0);
      byId("case").querySelector(".talk, h1").focus({ preventScroll: true });
      if (linked) reveal(byId("case"), linked);
    } else {
      showTable(found, layout, state, { change, address });
      if (arrived && state.has("list")) returnToTable(opened);
    }
    opened = id;
  }

  fill(byId("filters"), filterControls(rows, change));
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", () => render(true));
  // A link to the address that is already shown fires no event, and must still lead to the table.
  addEventListener("click", (event) => { if (event.target.closest("a")?.href === location.href) render(true); });
  await render(true);
}

function returnToTable(id) {
  byId("transcripts").scrollIntoView();
  const link = [...byId("table").querySelectorAll("tbody a")].find((each) => each.textContent === id);
  if (link) link.focus();
  else if (!byId("pages").contains(document.activeElement)) byId("transcripts-title").focus({ preventScroll: true });
}

addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  if (event.key === "/" && byId("case").hidden) {
    event.preventDefault();
    byId("filters").elements.q.focus();
  }
  [...document.querySelectorAll("[data-key]")].find((control) => control.dataset.key === event.key)?.click();
});

start().catch((error) => {
  byId("shown").textContent = say("notice.broken", { error: String(error) });
  throw error;
});
