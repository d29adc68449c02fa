// The charts, which come drawn at several widths.

const chartFitters = [];

function showChart({ title, description, drawings, keys, axis, note }, place) {
  const plot = element("div", { class: "chart", role: "img", "aria-label": description });
  const legend = keys.length ? element("p", { class: "legend" }, keys.map((key) => element("span", {}, key))) : null;
  const line = (kind, text) => text && element("p", { class: kind }, text);
  place.append(card(title, plot, legend, line("axis", axis), line("quiet", note)));
  let shown = null;
  chartFitters.push(() => {
    const room = plot.clientWidth / parseFloat(getComputedStyle(plot).fontSize);
    const widest = drawings.findLast(({ ems }) => ems <= room) ?? drawings[0];
    if (widest === shown) return;
    shown = widest;
    const svg = new DOMParser().parseFromString(shown.svg, "image/svg+xml").documentElement;
    // Print does not choose again, but scales it.
    plot.replaceChildren(fill(svg, { "aria-hidden": true, style: `max-width:${1.25 * shown.ems}em` }, []));
  });
}

const fitCharts = () => chartFitters.forEach((fit) => fit());
