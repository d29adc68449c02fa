// What the noise cost each model that was evaluated.

function flippedAnswer({ label, columns }) {
  const diff = columns.map(({ said, heard, wrong }) => (said === heard && !wrong ? said : [said, heard, wrong]));
  const lines = ["said", "heard"].map((name, side) => line(name, markedText(diff, side)));
  return element("div", { class: "flipped" }, element("p", { class: "quiet" }, label), lines);
}

function showAccuracy() {
  for (const blocks of accuracy) {
    const [notes, tables] = [element("div", {}), element("div", { class: "columns" })];
    showReport(blocks.filter((block) => !block.diffs), tables, notes);
    const lists = blocks.filter((block) => block.diffs).map(({ diffs }) => card(diffs.title, diffs.diffs.map(flippedAnswer)));
    $("accuracy").append(notes, tables, ...lists);
  }
  if (accuracy.length === 0) for (const id of ["accuracy", "to-accuracy"]) $(id).remove();
}
