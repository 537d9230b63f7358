// The transcripts in this file. They lie in packs: rows are unpacked at once, the rest on demand.

async function unpack(element) {
  const text = element.textContent;
  if (text.startsWith("[")) return JSON.parse(text);
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

const PACKS = document.querySelectorAll("[data-cases]");

async function loadRows() {
  const packs = await Promise.all([...document.querySelectorAll("[data-rows]")].map(unpack));
  const rows = packs.flatMap((some, pack) => some.map((row, place) => Object.assign(row, { pack, place })));
  return rows.sort((a, b) => a.order[0] - b.order[0] || a.order[1] - b.order[1]);
}

/** A row's [transcript, report, labels]. */
const loadCase = async (row) => (await unpack(PACKS[row.pack]))[row.place];

const searchable = (text) => text.toLowerCase().normalize().replaceAll("ß", "ss").replaceAll("’", "'");

function textOf([transcript, report]) {
  return searchable([
    transcript.id, transcript.task, ...Object.values(transcript.metadata ?? {}).map(asText),
    ...transcript.turns.flatMap((turn) => [turn.speaker, turn.tool, turn.text]),
    ...(report.rules ?? []).filter((rule) => rule.status !== "passed").map((rule) => rule.message),
    ...(report.risk_flags ?? []), ...(report.dimensions ?? []).flatMap((result) => [result.reasoning, result.error]),
  ].join("\n"));
}

let texts = null;

/** For each pack and place, all the text that a search looks at. */
function loadTexts() {
  return texts ??= (async () => {
    const all = [];
    for (const pack of PACKS) all.push((await unpack(pack)).map(textOf));
    return all;
  })();
}
