// One take in the list: its two texts with their errors marked, and its buttons.

// Each side is one run of text, so that it can be selected and read aloud. Where the sides differ, each holds room
// for the other, which keeps them in line.
function markedText(diff, side, write = (text) => text) {
  const part = (item) => {
    if (typeof item === "string") return write(item);
    // A line break would be lost inside a box.
    if (!item[2] && (item[0] + item[1]).includes("\n")) return write(item[side]);
    const tag = item[2] ? ["del", "ins"][side] : "span";
    const room = { "data-other": item[1 - side] };
    // How a number was counted is drawn by the style sheet, so that it is not copied with the text.
    return item[3]?.[side] ? element(tag, { ...room, "data-counted": item[side] }) : element(tag, room, write(item[side]));
  };
  return diff.flatMap(part);
}

const line = (label, text) => element("div", { class: "line", "data-label": label }, element("div", { lang: language }, text));
const saidOverHeard = (diff) => ["said", "heard"].map((name, side) => line(name, markedText(diff, side)));

let playing = null;

function stop(label = "Play") {
  $("player").pause();
  if (playing) playing.textContent = label;
  playing = null;
}

function play(row, button, seconds = 0) {
  stop();
  playing = button;
  button.textContent = "Stop";
  $("player").src = row.audio;
  $("player").currentTime = seconds;
  // A file that will not load raises the player's own error event.
  $("player").play().catch(() => {});
}

function playButton(row) {
  const button = element("button", { type: "button", "aria-label": `Play or stop ${row.id}` }, "Play");
  button.addEventListener("click", () => (playing === button ? stop() : play(row, button)));
  return button;
}

// The transcript once more, in line with itself, and shaded where the recogniser was in doubt.
function tokenLine(row, button) {
  const tokens = row.tokens.flatMap(([length, ...token]) => Array(length).fill(token));
  let place = 0;
  const character = (text) => {
    const [probability, start] = tokens[place++];
    const facts = [probability != null && `confidence ${probability}`, start != null && `at ${start.toFixed(2)} s`];
    const node = element("span", { class: "token", style: `--doubt:${1 - (probability ?? 1)}`, title: facts.filter(Boolean).join(", ") }, text);
    if (!button || start == null) return node;
    node.dataset.start = start;
    node.addEventListener("click", () => play(row, button, start));
    return node;
  };
  return line("doubt", markedText(row.diff, 1, (text) => [...text].map(character)));
}

function alternativeList({ alternatives }) {
  const item = ({ diff, score, errors, isHeard }) => {
    const facts = [score != null && `score ${score.toFixed(3)}`, `${errors} ${errors === 1 ? "error" : "errors"}`, isHeard && "the transcript"];
    const text = element("div", { class: "line" }, element("div", { lang: language }, markedText(diff, 1)));
    return element("li", {}, text, element("small", {}, facts.filter(Boolean).join(" · ")));
  };
  const title = `${alternatives.length} ${alternatives.length === 1 ? "alternative" : "alternatives"}`;
  return element("details", { class: "alternatives" }, element("summary", {}, title), element("ol", {}, alternatives.map(item)));
}

function copyButton(row, texts) {
  const button = element("button", { type: "button", "aria-label": `Copy the texts of ${row.id}` }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(row.failure ? row.text : `${row.text}\n${row.heard}`);
      button.textContent = "Copied";
    } catch {
      // The clipboard is closed to a page that is served over plain HTTP.
      getSelection().selectAllChildren(texts);
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  return button;
}

const labelsOf = (row) =>
  [row.failure && `row ${row.failure.row}`, pooledRuns && row.run, row.part, row.voice, audit.conditions.length || row.condition !== "clean" ? row.condition : null].filter(Boolean);
const reasonOf = ({ failure }) => failure && `${failure.stage}: ${failure.reason}`;

// All the words that the row shows.
const textsOf = (row) => [row.id, row.text, row.heard, labelsOf(row).join(" · "), row.severity, row.flags.join(", "), reasonOf(row)].filter(Boolean);

function takeRow(row) {
  const lines = row.failure ? [line("text", row.text)] : saidOverHeard(row.diff);
  const texts = element("div", { class: "diff" }, lines);
  const button = row.audio ? playButton(row) : null;
  const details = [row.tokens && element("div", { class: "tokens" }, tokenLine(row, button)), row.alternatives && alternativeList(row)];
  return element("tr", row.failure ? { class: "failed" } : {},
    element("td", {}, row.id, element("small", {}, labelsOf(row).join(" · "))),
    element("td", { class: "number", "data-label": rateName }, rate(row.cer)),
    element("td", { class: "number", "data-label": "errors" }, String(row.errors ?? "-")),
    element("td", { class: "severity" }, row.severity, element("small", { class: "warning" }, row.flags.join(", "))),
    element("td", { class: "texts" }, texts, details, row.failure ? element("small", { class: "warning" }, reasonOf(row)) : null),
    element("td", { class: "buttons" }, button, copyButton(row, texts)));
}
