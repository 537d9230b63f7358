// The table of transcripts. What it shows follows from `state`, the parameters in the address.

const PAGE_SIZE = 25;
const KEYS = JSON.parse(byId("keys").textContent);
const COLLATOR = new Intl.Collator(LOCALE, { numeric: true });
const ONE_DECIMAL = new Intl.NumberFormat(LOCALE, { minimumFractionDigits: 1 });
const facetOf = (row, key) => (Object.hasOwn(row.facets, key) ? row.facets[key] : []);

function findingName(finding) {
  const [, kind, name] = finding.match(/^([^:]*):?(.*)$/s);
  return !name ? say(`finding.${kind}`) : kind === "doubt" ? say(`doubt.${name}`) : name;
}

function scoreCell([score, passed] = [], dimension) {
  const text = score == null ? "–" : dimension.choices.length ? score : dimension.words.length ? say(dimension.words[Number(passed)])
    : ONE_DECIMAL.format(roundedBeside(score, dimension.threshold, 1));
  const failed = passed === false && !dimension.is_condition;
  return h(`td.number${failed ? ".under" : ""}`, { "data-name": dimension.name },
    h("span", text), failed && h("i.unseen", say("state.failed")));
}

function foundCell(row, shownDimensions) {
  const tags = row.findings.map((finding) => {
    const kind = finding.split(":")[0];
    if (kind === "doubt" && finding !== "doubt:failed_quote") return null;
    if (kind === "critical" || shownDimensions.some(({ name }) => finding === `dimension:${name}`)) return null;
    return h(`span.tag.${["rule", "dimension"].includes(kind) ? "fail" : "warn"}`, findingName(finding));
  }).filter(Boolean);
  return h("td.found", tags.length && h("div.row", tags));
}

/** Each column has a heading, a cell for a row and, if it sorts, a key and a value for a row. */
function tableColumns(rows) {
  const subtotal = (row, name) => row.sections.find(([each]) => each === name)?.[1];
  const sections = [...new Set(rows.flatMap((row) => row.sections.filter(([, score]) => score != null).map(([name]) => name)))].slice(0, 6);
  const judged = RUBRIC.dimensions.map((dimension, index) => ({ ...dimension, index }))
    .filter(({ index }) => rows.some((row) => row.scores[index]?.[0] != null)).slice(0, sections.length ? 0 : 5);
  return [
    { key: "id", name: say("table.transcript"), value: (row) => row.id, cell: (row, href) =>
      h("th", { scope: "row" }, h("a", { href }, row.id), h("span.gist.small.muted", row.gist)) },
    { key: "verdict", name: say("table.verdict"), value: (row) => row.verdict, cell: (row) =>
      h("td", badge(row.verdict), row.machine !== row.verdict && h("div.small.muted", say("settled.was", { verdict: say(`state.${row.machine}`) }))) },
    { key: "score", name: say("table.score"), kind: "number", value: (row) => row.score, cell: (row) =>
      h("td.number", { "data-name": say("table.score") }, h("b", row.score == null ? "–" : beside(row.score, RUBRIC.pass_mark, 0))) },
    ...sections.map((name) => ({ key: `s.${name}`, name, kind: "number", value: (row) => subtotal(row, name), cell: (row) =>
      h("td.number", { "data-name": name }, h("span", subtotal(row, name) == null ? "–" : number(subtotal(row, name), 0))) })),
    ...judged.map((dimension) => ({ key: `d.${dimension.name}`, name: dimension.name, kind: "number",
      value: (row) => row.scores[dimension.index]?.[0], cell: (row) => scoreCell(row.scores[dimension.index], dimension) })),
    { name: say("table.findings"), kind: "found", cell: (row) => foundCell(row, judged) },
    ...KEYS.filter((key) => !judged.some(({ name, choices }) => name === key && choices.length)).slice(0, 1).map((key) => ({ key: `m.${key}`, name: key, value: (row) => facetOf(row, key)[0],
      cell: (row) => h("td.group", facetOf(row, key).join(", ")) })),
    ...(rows.some((row) => row.day) ? [{ key: "day", name: say("table.day"), kind: "number", value: (row) => row.day,
      cell: (row) => h("td.number.muted.small", row.day) }] : []),
  ];
}

/** The rows that `state` selects, in its order. */
async function select(rows, layout, state) {
  const tests = [...state].map(([name, value]) =>
    ["verdict", "cause", "topic"].includes(name) ? (row) => row[name] === value
      : name === "finding" ? (row) => row.findings.includes(value)
        : name.startsWith("m.") && ((row) => facetOf(row, name.slice(2)).includes(value))).filter(Boolean);
  const terms = searchable(state.get("q") ?? "").match(/"[^"]+"|[^\s"]+/g)?.map((term) => term.replaceAll('"', ""));
  if (terms) {
    const all = await loadTexts();
    tests.push((row) => terms.every((term) => all[row.pack][row.place].includes(term)));
  }
  const found = rows.filter((row) => tests.every((test) => test(row)));
  const [, minus, key] = (state.get("sort") ?? "").match(/^(-?)(.*)$/s);
  const value = layout.find((column) => column.key === key)?.value;
  return !value ? found : found.sort((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a == null || b == null) return (a == null) - (b == null);
    return (minus ? -1 : 1) * (typeof a === "number" ? a - b : COLLATOR.compare(a, b));
  });
}

function counts(rows, valuesOf) {
  const found = new Map();
  for (const row of rows) for (const value of valuesOf(row)) found.set(value, (found.get(value) ?? 0) + 1);
  return [...found].sort(([a], [b]) => COLLATOR.compare(a, b));
}

function filterControls(rows, change) {
  const option = (nameOf) => ([value, count]) => h("option", { value }, `${nameOf(value)} (${number(count)})`);
  const choice = (name, label, options) =>
    h("select", { name, "aria-label": label, onchange: (event) => change({ [name]: event.target.value }) },
      h("option", { value: "" }, say("table.any", { name: label })), options);
  const findings = counts(rows, (row) => row.findings);
  const ofKind = (kind) => findings.filter(([name]) => (name.match(/^(\w+):/)?.[1] ?? "") === kind).map(option(findingName));
  const group = (kind, label) => ofKind(kind).length && h("optgroup", { label: say(label) }, ofKind(kind));
  return [
    h("input", { type: "search", name: "q", placeholder: say("table.search"), "aria-label": say("table.search"),
      "aria-keyshortcuts": "/", onfocus: loadTexts, oninput: (event) => change({ q: event.target.value }) }),
    choice("verdict", say("table.verdict"), counts(rows, (row) => [row.verdict]).map(option((name) => say(`state.${name}`)))),
    choice("finding", say("table.findings"),
      [ofKind(""), group("rule", "rules.title"), group("dimension", "dimensions.title"), group("doubt", "finding.review")]),
    ["cause", "topic"].filter((kind) => rows.some((row) => row[kind])).map((kind) =>
      choice(kind, say(`causes.${kind}`), counts(rows, (row) => (row[kind] ? [row[kind]] : [])).map(option(String)))),
    KEYS.map((key) => choice(`m.${key}`, key, counts(rows, (row) => facetOf(row, key)).map(option(String)))),
  ];
}

/** Make the controls say what `state` says. Past the first few, a key shows only once it is used. */
function showFilters(state) {
  [...byId("filters").elements].forEach((control, index) => {
    const value = state.get(control.name) ?? "";
    if (control.value !== value) control.value = value;
    control.classList.toggle("set", Boolean(value));
    control.hidden = index > 7 && !value;
  });
}

function showTable(found, layout, state, { change, address }) {
  const last = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  const page = Math.min(Math.max(Math.floor(state.get("page")) || 1, 1), last);
  const shown = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const sort = state.get("sort");
  const heading = ({ key, name, kind = "" }) => h(`th.${kind}`,
    { scope: "col", "aria-sort": key && (sort === key ? "ascending" : sort === `-${key}` && "descending") },
    !key ? name : h("button", { type: "button", id: `sort-${key}`, title: name,
      onclick: () => change({ sort: sort === key ? `-${key}` : sort === `-${key}` ? "" : key }) }, name));
  const line = (row) => {
    const href = address({ case: row.id });
    const onclick = (event) => { if (!event.target.closest("a") && !String(getSelection())) location.hash = href; };
    return h("tr", { onclick }, layout.map((column) => column.cell(row, href)));
  };
  const turn = (id, to) => h("button.no-print", { type: "button", id, disabled: (to < 1 || to > last) && "",
    onclick: () => change({ page: to }) }, say(`table.${id}`));
  const filtered = [...state.keys()].some((name) => !["list", "sort", "page"].includes(name));
  const from = (page - 1) * PAGE_SIZE;
  const focused = document.activeElement?.id;
  fill(byId("table"), h("thead", h("tr", layout.map(heading))), h("tbody", shown.map(line)));
  byId("shown").textContent = !found.length ? say("table.none")
    : say(sort ? "table.shown" : "table.shown_worst", { first: from + 1, last: from + shown.length, total: found.length });
  fill(byId("pages"), filtered && h("a.no-print", { href: "#list" }, say("table.clear")),
    last > 1 && [turn("previous", page - 1), turn("next", page + 1)]);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}
