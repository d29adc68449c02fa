// Starts the page.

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
showSetup();
showReport(overview, $("breakdowns"));
charts.forEach((chart) => showChart(chart, $("charts")));
showReport(report, $("tables"));
showLikeness();
showAccuracy();
showTakes();
showProvenance();
for (const fit of [fitTables, fitCharts]) {
  fit();
  addEventListener("resize", fit);
}
