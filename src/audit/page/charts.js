// The bar charts and the noise curves.

function shares(counts) {
  const total = counts.reduce((sum, value) => sum + value, 0) || 1;
  return counts.map((value) => value / total);
}

// `series` maps a name to one share for each label.
function chart(title, labels, series) {
  const tallest = Math.max(...series.flatMap(([, values]) => values)) || 1;
  const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.01 ? 1 : 0)}%`;
  const bar = (share) => element("i", { style: `--length:${(100 * share) / tallest}%` }, element("span", {}, percent(share)));
  const groups = labels.map((label, index) =>
    element("div", {}, element("div", { class: "stack" }, series.map(([, values]) => bar(values[index]))), element("span", {}, label)));
  const spoken = series.map(([name, values]) => `${name}: ${labels.map((label, index) => `${label} ${percent(values[index])}`).join(", ")}`);
  const legend = element("p", { class: "legend" }, series.map(([name]) => element("span", {}, name)));
  return card(withScope(title, pooledVariants), element("div", { class: "chart", role: "img", "aria-label": spoken.join(". ") }, groups), legend);
}

const draw = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Strengths are placed to scale. `clean` has none, so it is a dashed level.
function curveShapes(points, width) {
  const swept = points.filter((point) => point.strength != null);
  const tallest = Math.max(...points.map((point) => point.corpus_cer_interval?.[1] ?? point.corpus_cer)) || 1;
  const [first, last] = [swept[0].strength, swept.at(-1).strength];
  const x = (strength) => 50 + ((width - 75) * (strength - first)) / (last - first || 1);
  const y = (cer) => 190 - (165 * cer) / tallest;
  const marks = swept.flatMap(({ strength, corpus_cer: cer, corpus_cer_interval: ends }) => [
    draw("path", { class: "interval", d: `M${x(strength)},${y(ends?.[0] ?? cer)}V${y(ends?.[1] ?? cer)}` }),
    draw("circle", { cx: x(strength), cy: y(cer), r: 4 }),
    draw("text", { x: x(strength) - 8, y: y(cer) - 7, "text-anchor": "end" }, rate(cer)),
    draw("text", { x: x(strength), y: 208, "text-anchor": "middle" }, String(strength)),
  ]);
  const clean = points.filter((point) => point.strength == null).flatMap(({ corpus_cer: cer }) => [
    draw("path", { class: "level", d: `M0,${y(cer)}H${width}` }),
    draw("text", { x: width - 32, y: y(cer) - 5, "text-anchor": "end" }, `clean ${rate(cer)}`),
  ]);
  const line = draw("polyline", { points: swept.map((point) => `${x(point.strength)},${y(point.corpus_cer)}`).join(" ") });
  return [draw("path", { d: `M0,190H${width}` }), ...clean, line, ...marks];
}

// Of two labels that would overlap, the earlier stays. The table by condition has every value.
function dropCrowdedLabels(plot) {
  const kept = [];
  for (const label of plot.querySelectorAll("text")) {
    const a = label.getBoundingClientRect();
    if (kept.some((b) => a.left < b.right + 3 && b.left < a.right + 3 && a.top < b.bottom && b.top < a.bottom)) label.remove();
    else kept.push(a);
  }
}

// It is drawn again for each width, so that its labels keep their size.
function showCurve({ name, axis, points }) {
  const label = points.map((point) => `${point.condition} ${rate(point.corpus_cer)}`).join(", ");
  const plot = draw("svg", { class: "curve", role: "img", "aria-label": label });
  const note = element("p", { class: "quiet" }, `Bars are 95% intervals. The axis of ${rateName} starts at 0.`);
  const section = card(withScope(`Corpus ${rateName} against ${name}`), plot, element("p", { class: "axis" }, axis), note);
  $("charts").append(section);
  let drawn = null;
  const redraw = () => {
    if (drawn === plot.clientWidth) return;
    drawn = plot.clientWidth;
    // Print does not draw it again, but scales it.
    plot.setAttribute("viewBox", `0 0 ${drawn} ${plot.clientHeight}`);
    plot.replaceChildren(...curveShapes(points, drawn));
    dropCrowdedLabels(plot);
  };
  redraw();
  new ResizeObserver(redraw).observe(section);
}

function showCharts() {
  const series = [[subject, shares(Object.values(audit.severity))]];
  if (audit.against) series.push([`${audit.against.name} (published)`, shares(Object.values(audit.against.severity))]);
  const bins = audit.histogram.map(({ up_to }) => (up_to == null ? ">1" : up_to === 0 ? "0" : `≤${up_to}`));
  $("charts").append(
    chart("Share of takes by severity", Object.keys(audit.severity), series),
    chart(`Share of takes by ${rateName}`, bins, [[subject, shares(audit.histogram.map((bin) => bin.takes))]]));
  audit.curves.forEach(showCurve);
}
