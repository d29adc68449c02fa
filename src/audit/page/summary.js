// The figures, the tables, and how each run was made.

// A file of recordings may have hundreds of speakers.
const VOICES_NAMED = 8;

function showFigures() {
  const interval = (ends) => (ends ? `95% interval ${rate(ends[0])} to ${rate(ends[1])}` : "too few texts for an interval");
  const without = audit.misspoken ? `, without ${count(audit.misspoken)} misspoken` : "";
  const pooled = (name) => (pooledRuns ? `${name}, pooled` : name);
  const all = audit.takes + audit.misspoken + audit.failed + audit.pending;
  const others = [[audit.misspoken, "misspoken"], [audit.failed, "failed"], [audit.pending, "still to make"]].filter(([takes]) => takes > 0);
  const figures = [
    [pooled(`Corpus ${rateName}`), rate(audit.corpus_cer), interval(audit.corpus_cer_interval) + without],
    [pooled(`Mean ${rateName}`), rate(audit.mean_cer), interval(audit.mean_cer_interval) + without],
    [pooled("Takes scored"), `${count(audit.takes)} of ${count(all)}`, others.map(([takes, state]) => `${count(takes)} ${state}`).join(", ") || "none failed"],
    ["Normaliser", audit.norm, `${count(audit.errors)} errors in ${count(audit.ref_chars)} ${units}`],
  ];
  document.title = `${subject}: ASR noise audit`;
  $("title").textContent = subject;
  $("selection").textContent = audit.selection ? `Only ${audit.selection}` : "";
  for (const [name, value, detail] of figures) {
    const body = element("dd", {}, element("b", {}, value), element("small", {}, detail));
    $("figures").append(element("div", { class: "card" }, element("dt", {}, name), body));
  }
}

// A service's model is a setting. Whisper's setting is its hashes, and each build notes the name that it was given.
function recogniser({ settings, builds }) {
  if (settings.simulation) return `none: simulated, like the run ${settings.simulation.model.learnt_from.run}`;
  if (!settings.asr) return "not recorded, since the pairs were made elsewhere";
  const names = [settings.asr.model, ...builds.map((build) => build.asr?.model)].filter((name) => typeof name === "string");
  return [...new Set(names)].join(", ") || (settings.asr.backend ?? JSON.stringify(settings.asr));
}

// Only what is not the default.
const decoding = ({ beam_size, prompt, timestamps }) =>
  [beam_size && `beam of ${beam_size}`, prompt && "with a prompt", timestamps === false && "no timestamps"].filter(Boolean).join(", ");

function showSetup() {
  for (const [index, { run, provenance }] of audit.runs.entries()) {
    const { settings, corpus } = provenance;
    const facts = [
      ["Run", pooledRuns && run],
      ["Recogniser", recogniser(provenance)],
      ["Decoding", decoding(settings.asr?.decoding ?? {})],
      ["Voices", voices[index].length > VOICES_NAMED ? count(voices[index].length) : voices[index].join(", ")],
      ["Speakers", settings.speakers?.population.name],
      ["Mergers", settings.mergers?.join(", ")],
      ["Preset", settings.preset],
      ["Corpus", corpus.path],
    ];
    const fact = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
    $("setup").append(element("dl", {}, facts.filter(([, value]) => value).map(fact)));
  }
}

function table({ headings, numeric, rows, bars }) {
  const cells = (tag, row) => row.map((text, index) => element(tag, { ...(numeric[index] && { class: "number" }), "data-heading": headings[index] }, text));
  const bar = (share) => (share == null ? null : element("td", { class: "bar" }, element("i", { style: `width:${100 * share}%` })));
  const body = rows.map((row, index) => element("tr", {}, cells("td", row), bar(bars[index])));
  const head = element("thead", {}, element("tr", {}, cells("th", headings), bars.length ? element("td", {}) : null));
  return element("div", { class: "scroll" }, element("table", {}, head, element("tbody", {}, body)));
}

// A table that its card would cut off is given the page's whole width. If that is too little, each row becomes a block.
function fitTables() {
  const boxes = [...document.querySelectorAll(".card:not(.failures) > .scroll")];
  boxes.forEach((box) => box.parentNode.classList.remove("wide", "stacked"));
  for (const remedy of ["wide", "stacked"]) {
    boxes.filter((box) => box.scrollWidth > box.clientWidth).forEach((box) => box.parentNode.classList.add(remedy));
  }
}

// A note belongs to the table before it, or to `notes` if there is none.
function showReport(blocks, place, notes = $("notes")) {
  let current = notes;
  for (const block of blocks) {
    if (block.table) {
      current = card(block.table.title, table(block.table.table));
      if (block.table.name === "failures") current.classList.add("failures");
      place.append(current);
    } else {
      current.append(element("p", { class: block.warning ? "warning" : "quiet" }, block.warning ?? block.note));
    }
  }
}

function showProvenance() {
  const flatten = (value, path) =>
    value !== null && typeof value === "object"
      ? Object.entries(value).flatMap(([key, inner]) => flatten(inner, path ? `${path}.${key}` : key))
      : [[path, String(value)]];
  for (const run of audit.runs) {
    const facts = table({ headings: ["what", "value"], numeric: [], rows: flatten(run.provenance, ""), bars: [] });
    $("provenance").append(element("details", {}, element("summary", {}, `How ${run.run} was made`), facts));
  }
}
