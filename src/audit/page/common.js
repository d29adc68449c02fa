// The page's data, and what every part builds its elements with.
"use strict";
const $ = (id) => document.getElementById(id);
const { summary: { audit, rateName, units, pooledRuns, voices, overview, charts, report, likeness, accuracy, language, variants }, rows } = JSON.parse($("data").textContent);

// What the figures are of: one run's name, or the runs that are pooled.
const subject = pooledRuns ?? audit.run;

// Children that are strings become text nodes, never markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child != null) node.append(child);
  return node;
}

const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const card = (title, ...children) => element("section", { class: "card" }, element("h2", {}, title), ...children);
const rate = (value) => (value == null ? "-" : value.toFixed(3));
const count = (value) => value.toLocaleString("en");
