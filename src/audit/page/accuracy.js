// What the noise cost each model that was evaluated.

const FLIPS_AT_ONCE = 100;

function flippedAnswer(flip) {
  const answer = (side) => ({ unparsable: "(unparsable)", refusal: "(refused)" })[flip[`${side}_kind`]] ?? flip[`${side}_answer`];
  const name = [flip.id, flip.voice, audit.conditions.length || flip.condition !== "clean" ? flip.condition : null];
  const change = `label: ${flip.labels.join(" | ")}  clean: ${answer("clean")}  ASR: ${answer("asr")}`;
  const texts = flip.texts.flatMap(({ part, diff }) => [part ? element("small", {}, part) : null, ...saidOverHeard(diff)]);
  return element("div", { class: "flipped" }, element("p", { class: "quiet" }, `${name.filter(Boolean).join(" · ")}  ${change}`), texts);
}

function flippedAnswers(flips, selection) {
  const [list, more] = [element("div", {}), element("button", { type: "button" })];
  const showMore = () => {
    const next = flips.slice(list.children.length, list.children.length + FLIPS_AT_ONCE).map(flippedAnswer);
    list.append(...next);
    const rest = flips.length - list.children.length;
    more.textContent = `Show ${count(Math.min(rest, FLIPS_AT_ONCE))} more, of ${count(rest)} left`;
    more.hidden = rest === 0;
    return next[0];
  };
  more.addEventListener("click", () => fill(showMore(), { tabindex: -1 }, []).focus());
  showMore();
  return card(`Answers that flipped (${count(flips.length)})${selection ? `, only ${selection}` : ""}`, list, more);
}

function showAccuracy() {
  for (const { blocks, flips, selection } of accuracy) {
    const [notes, tables] = [element("div", {}), element("div", { class: "columns" })];
    // The report lists only the first few flips.
    showReport(blocks.filter((block) => !block.diffs), tables, notes);
    fill($("accuracy"), {}, [notes, tables, flips.length ? flippedAnswers(flips, selection) : null]);
  }
  if (accuracy.length === 0) for (const id of ["accuracy", "to-accuracy"]) $(id).remove();
}
