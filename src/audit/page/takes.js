// The list of takes. Only one page of it is ever in the document, which keeps it quick at any size.

const PAGE_SIZE = 50;
const FILTERS = [["Severity", "severity"], ["Flag", "flags"], ["Voice", "voice"], ["Condition", "condition"], ["Run", "run"], ["Column", "part"]];

// A select for each key that tells takes apart. Its id is the key.
function addFilters() {
  return FILTERS.flatMap(([label, key]) => {
    const severities = key === "severity" ? Object.keys(audit.severity) : [];
    const values = [...new Set([...severities, ...rows.flatMap((row) => row[key] ?? [])])];
    if (values.length < (key === "flags" ? 1 : 2)) return [];
    const options = values.map((value) => element("option", { value }, value));
    const select = element("select", { id: key, autocomplete: "off" }, element("option", { value: "" }, "all"), options);
    $("filters").append(element("label", {}, `${label} `, select));
    return [select];
  });
}

// The figures at the top stay those of all the takes, so a shorter list has its own.
function showListed(shown) {
  const scored = shown.filter((row) => row.errors != null);
  const [errors, length] = ["errors", "length"].map((key) => scored.reduce((sum, row) => sum + row[key], 0));
  $("listed").hidden = shown.length === rows.length || length === 0;
  $("listed").textContent = `Corpus ${rateName} of the scored takes in this list (${count(scored.length)}): ${rate(errors / length)}. ` +
    `The figures above are of all ${count(audit.takes)}.`;
}

// A browser refills controls without telling the script. So that is turned off (`autocomplete`), and each entry
// of the history holds the whole view: the controls, the order and the page.
function showTakes() {
  if (!rows.some((row) => row.tokens)) $("key-doubt").remove();
  const selects = addFilters();
  const controls = [$("search"), ...selects];
  const headings = document.querySelectorAll("th[data-sort]");
  const search = searcher(textsOf);
  let [shown, page, sort, sign] = [rows, 0, "order", 1];
  rows.forEach((row, order) => (row.order = order));

  function turnTo(wanted) {
    const last = Math.max(0, Math.ceil(shown.length / PAGE_SIZE) - 1);
    page = Math.min(Math.max(wanted, 0), last);
    const [from, to] = [page * PAGE_SIZE, Math.min((page + 1) * PAGE_SIZE, shown.length)];
    stop();
    $("rows").replaceChildren(...shown.slice(from, to).map(takeRow));
    $("status").textContent = shown.length ? `${count(from + 1)} to ${count(to)} of ${count(shown.length)}` : "No take matches";
    $("previous").setAttribute("aria-disabled", page === 0);
    $("next").setAttribute("aria-disabled", page === last);
    save();
  }

  function refresh(wanted = 0) {
    const chosen = selects.filter((select) => select.value).map(({ id, value }) => (row) => [row[id]].flat().includes(value));
    const tests = [...chosen, search($("search").value)];
    shown = rows.filter((row) => tests.every((passes) => passes(row)));
    showListed(shown);
    // A take that is not scored has no figure to be sorted by, and comes last either way.
    shown.sort((a, b) => (a[sort] == null) - (b[sort] == null) || sign * (a[sort] - b[sort]) || a.order - b.order);
    for (const heading of headings) {
      if (heading.dataset.sort === sort) heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      else heading.removeAttribute("aria-sort");
    }
    turnTo(wanted);
  }

  function save() {
    history.replaceState({ values: Object.fromEntries(controls.map(({ id, value }) => [id, value])), sort, sign, page }, "");
  }

  // A link within the page makes an entry with no view, which keeps the one that is shown.
  function restore(view) {
    if (!view) return save();
    controls.forEach((control) => (control.value = view.values[control.id] ?? ""));
    // The file may have been written again since, with other choices.
    selects.forEach((select) => (select.selectedIndex = Math.max(select.selectedIndex, 0)));
    ({ sort, sign } = view);
    refresh(view.page);
  }

  for (const heading of headings) {
    heading.firstChild.addEventListener("click", () => {
      const key = heading.dataset.sort;
      [sort, sign] = [key, key === sort ? -sign : key === "order" ? 1 : -1];
      refresh();
    });
  }
  // The pager is the top of the list, so the button that was pressed stays in sight above the new page's first take.
  for (const [id, step] of [["previous", -1], ["next", 1]]) {
    $(id).addEventListener("click", () => {
      if ($(id).getAttribute("aria-disabled") === "true") return;
      turnTo(page + step);
      $("list").scrollIntoView();
    });
  }
  $("search").addEventListener("input", () => refresh());
  selects.forEach((select) => select.addEventListener("change", () => refresh()));
  addEventListener("popstate", (event) => restore(event.state));
  restore(history.state ?? { values: {}, sort, sign, page });
}
