"use strict";
const { audit, report, rows } = JSON.parse(document.getElementById("data").textContent);
const PAGE_SIZE = 50;
const $ = (id) => document.getElementById(id);

// Children that are strings become text nodes, never markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child != null));
  return node;
}

const card = (title, ...children) => element("section", { class: "card" }, element("h2", {}, title), ...children);
const rate = (value) => (value == null ? "-" : value.toFixed(3));
const count = (value) => value.toLocaleString("en");

function shares(counts) {
  const total = counts.reduce((sum, value) => sum + value, 0) || 1;
  return counts.map((value) => value / total);
}

function showFigures() {
  const interval = (ends) => (ends ? `95% interval ${rate(ends[0])} to ${rate(ends[1])}` : "too few texts for an interval");
  const figures = [
    ["Corpus CER", rate(audit.corpus_cer), interval(audit.corpus_cer_interval)],
    ["Mean CER", rate(audit.mean_cer), interval(audit.mean_cer_interval)],
    ["Takes", count(audit.takes), `${count(audit.failed)} failed, ${count(audit.pending)} still to make`],
    ["Normaliser", audit.norm, `${count(audit.errors)} errors in ${count(audit.ref_chars)} characters`],
  ];
  document.title = `${audit.run}: ASR noise audit`;
  $("title").textContent = audit.run;
  for (const [name, value, detail] of figures) {
    const body = element("dd", {}, element("b", {}, value), element("small", {}, detail));
    $("figures").append(element("div", { class: "card" }, element("dt", {}, name), body));
  }
}

// `series` maps a name to one share for each label.
function chart(title, labels, series) {
  const tallest = Math.max(...series.flatMap(([, values]) => values)) || 1;
  const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.01 ? 1 : 0)}%`;
  const bar = (share) => element("i", { style: `height:${(100 * share) / tallest}%` }, element("span", {}, percent(share)));
  const groups = labels.map((label, index) =>
    element("div", {}, element("div", { class: "stack" }, series.map(([, values]) => bar(values[index]))), label));
  const spoken = series.map(([name, values]) => `${name}: ${labels.map((label, index) => `${label} ${percent(values[index])}`).join(", ")}`);
  const legend = element("p", { class: "legend" }, series.map(([name]) => element("span", {}, name)));
  return card(title, element("div", { class: "chart", role: "img", "aria-label": spoken.join(". ") }, groups), legend);
}

// Strengths are placed to scale. `clean` has none, so it is a dashed level.
function curve({ name, points }) {
  const draw = (tag, attributes, ...children) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    node.append(...children);
    return node;
  };
  const swept = points.filter((point) => point.strength != null);
  const tallest = Math.max(...points.map((point) => point.corpus_cer_interval?.[1] ?? point.corpus_cer)) || 1;
  const [first, last] = [swept[0].strength, swept.at(-1).strength];
  const x = (strength) => 60 + (420 * (strength - first)) / (last - first);
  const y = (cer) => 190 - (170 * cer) / tallest;
  const marks = swept.flatMap(({ strength, corpus_cer: cer, corpus_cer_interval: ends }) => [
    draw("path", { class: "interval", d: `M${x(strength)},${y(ends?.[0] ?? cer)}V${y(ends?.[1] ?? cer)}` }),
    draw("circle", { cx: x(strength), cy: y(cer), r: 4 }),
    draw("text", { x: x(strength) - 8, y: y(cer) - 7, "text-anchor": "end" }, rate(cer)),
    draw("text", { x: x(strength), y: 208, "text-anchor": "middle" }, String(strength)),
  ]);
  const clean = points.filter((point) => point.strength == null).flatMap(({ corpus_cer: cer }) => [
    draw("path", { class: "level", d: `M20,${y(cer)}H500` }),
    draw("text", { x: 400, y: y(cer) - 5, "text-anchor": "middle" }, `clean ${rate(cer)}`),
  ]);
  const line = draw("polyline", { points: swept.map((point) => `${x(point.strength)},${y(point.corpus_cer)}`).join(" ") });
  const label = points.map((point) => `${point.condition} ${rate(point.corpus_cer)}`).join(", ");
  const plot = draw("svg", { class: "curve", viewBox: "0 0 520 215", role: "img", "aria-label": label },
    draw("path", { d: "M20,190H500" }), ...clean, line, ...marks);
  return card(`Corpus CER against ${name}`, plot, element("p", { class: "quiet" }, "Bars are 95% intervals. The axis of CER starts at 0."));
}

function showCharts() {
  const series = [[audit.run, shares(Object.values(audit.severity))]];
  if (audit.against) series.push([`${audit.against.name} (published)`, shares(Object.values(audit.against.severity))]);
  const bins = audit.histogram.map(({ up_to }) => (up_to == null ? ">1" : up_to === 0 ? "0" : `≤${up_to}`));
  $("charts").append(
    chart("Share of takes by severity", Object.keys(audit.severity), series),
    chart("Share of takes by CER", bins, [[audit.run, shares(audit.histogram.map((bin) => bin.takes))]]),
    ...audit.curves.map(curve));
}

function table({ headings, numeric, rows, bars }) {
  const cells = (tag, row) => row.map((text, index) => element(tag, numeric[index] ? { class: "number" } : {}, text));
  const bar = (share) => (share == null ? null : element("td", { class: "bar" }, element("i", { style: `width:${100 * share}%` })));
  const body = rows.map((row, index) => element("tr", {}, cells("td", row), bar(bars[index])));
  const head = element("thead", {}, element("tr", {}, cells("th", headings), bars.length ? element("td", {}) : null));
  return element("div", { class: "scroll" }, element("table", {}, head, body.reduce((all, row) => (all.append(row), all), element("tbody", {}))));
}

// A note belongs to the table before it, or to the page if there is none.
function showReport() {
  let current = $("notes");
  for (const block of report) {
    if (block.table) {
      current = card(block.table.title, table(block.table.table));
      if (block.table.table.headings.length > 6) current.classList.add("wide");
      $("tables").insertBefore(current, current.classList.contains("wide") ? null : $("tables").querySelector(".wide"));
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

function diff(columns) {
  const same = (said, heard) => element("span", {}, element("span", {}, said), element("span", {}, heard));
  const column = ([said, heard, wrong]) => (wrong ? element("span", {}, element("del", {}, said), element("ins", {}, heard)) : same(said, heard));
  const node = element("div", { class: "diff", lang: "zh-Hant", "aria-hidden": "true" });
  for (const each of columns) {
    for (const part of typeof each === "string" ? [...each].map((c) => same(c, c)) : [column(each)]) node.append(part);
  }
  return node;
}

let playing = null;

function stop(label = "Play") {
  $("player").pause();
  if (playing) playing.textContent = label;
  playing = null;
}

function playButton(row) {
  const button = element("button", { type: "button", "aria-label": `Play or stop ${row.id}` }, "Play");
  button.addEventListener("click", () => {
    const again = playing === button;
    stop();
    if (again) return;
    playing = button;
    button.textContent = "Stop";
    $("player").src = row.audio;
    // A file that will not load raises the player's own error event.
    $("player").play().catch(() => {});
  });
  return button;
}

function takeRow(row) {
  const about = [audit.runs.length > 1 ? row.run : null, row.part, row.voice, row.condition === "clean" ? null : row.condition].filter(Boolean).join(" · ");
  const raw = `Said: ${row.text}\nHeard: ${row.heard}`;
  return element("tr", {},
    element("td", {}, row.id, element("small", {}, about)),
    element("td", { class: "number" }, rate(row.cer)),
    element("td", { class: "number" }, String(row.errors)),
    element("td", {}, row.severity, element("small", { class: "warning" }, row.flags.join(", "))),
    element("td", { title: raw }, diff(row.diff), element("span", { class: "unseen" }, raw)),
    element("td", {}, row.audio ? playButton(row) : null));
}

// Only one page of takes is ever in the document, which keeps it quick at any size.
function showTakes() {
  const filters = [];
  let [shown, page, sort, sign] = [rows, 0, "order", 1];
  rows.forEach((row, order) => Object.assign(row, { order, words: `${row.id}\n${row.text}\n${row.heard}`.toLowerCase() }));

  function turnTo(wanted) {
    const last = Math.max(0, Math.ceil(shown.length / PAGE_SIZE) - 1);
    page = Math.min(Math.max(wanted, 0), last);
    const [from, to] = [page * PAGE_SIZE, Math.min((page + 1) * PAGE_SIZE, shown.length)];
    stop();
    $("rows").replaceChildren(...shown.slice(from, to).map(takeRow));
    $("status").textContent = shown.length ? `${count(from + 1)} to ${count(to)} of ${count(shown.length)}` : "No take matches";
    $("previous").setAttribute("aria-disabled", page === 0);
    $("next").setAttribute("aria-disabled", page === last);
  }

  function refresh() {
    const query = $("search").value.trim().toLowerCase();
    shown = rows.filter((row) => row.words.includes(query) && filters.every((passes) => passes(row)));
    shown.sort((a, b) => sign * (a[sort] - b[sort]) || a.order - b.order);
    turnTo(0);
  }

  for (const [label, key] of [["Severity", "severity"], ["Flag", "flags"], ["Voice", "voice"], ["Condition", "condition"], ["Run", "run"], ["Column", "part"]]) {
    const values = key === "severity" ? Object.keys(audit.severity) : [...new Set(rows.flatMap((row) => row[key] ?? []))];
    if (values.length < (key === "flags" ? 1 : 2)) continue;
    const select = element("select", { id: key }, element("option", { value: "" }, "all"), values.map((value) => element("option", { value }, value)));
    select.addEventListener("change", refresh);
    filters.push((row) => !select.value || [row[key]].flat().includes(select.value));
    $("filters").append(element("label", {}, `${label} `, select));
  }
  const headings = document.querySelectorAll("th[data-sort]");
  for (const heading of headings) {
    heading.firstChild.addEventListener("click", () => {
      const key = heading.dataset.sort;
      [sort, sign] = [key, key === sort ? -sign : key === "order" ? 1 : -1];
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      refresh();
    });
  }
  for (const [id, step] of [["previous", -1], ["next", 1]]) {
    $(id).addEventListener("click", () => {
      turnTo(page + step);
      $("takes").scrollIntoView();
    });
  }
  $("search").addEventListener("input", refresh);
  refresh();
}

$("player").addEventListener("ended", () => stop());
$("player").addEventListener("error", () => stop("Not found"));
$("theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === $("search")) return;
  event.preventDefault();
  $("search").focus();
});

showFigures();
showCharts();
showReport();
showTakes();
showProvenance();
