// Two runs side by side, such as recordings and synthetic speech.

function showLikeness() {
  if (!likeness) return ["likeness", "to-likeness"].forEach((id) => $(id).remove());
  const cards = element("div", { class: "cards" });
  showReport(likeness.report, $("likeness"));
  $("likeness").append(cards);
  likeness.charts.forEach((chart) => showChart(chart, cards));
}
