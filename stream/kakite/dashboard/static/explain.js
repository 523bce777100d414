// The box that explains a pasted text word by word.

import { byId, colours, el, fill, toggle } from "./dom.js";
import { nameOf, percent, say } from "./words.js";

const PAUSE_MS = 250;
const FAINT = 0.02; // evidence, in log-probability, that is not worth showing
const STRONG = 0.25;

const box = byId("text");
const chosen = new Map();
let answer = null;
let timer;

box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(ask, PAUSE_MS);
});

async function ask() {
  const text = box.value;
  const found = text.trim()
    ? await fetch("api/explain", { method: "POST", body: text })
        .then((response) => response.json())
        .catch(() => ({ reason: "offline" }))
    : null;
  if (text !== box.value) return;
  answer = found;
  chosen.clear();
  showExplanation();
}

export function showExplanation() {
  box.placeholder = say("paste");
  const attributes = Object.entries(answer?.attributes ?? {});
  const palette = colours(attributes.map(([name, classes]) => [name, Object.keys(classes)]));
  const parts = attributes.map(([name, classes]) => account(name, classes, palette.get(name)));
  fill(byId("explanation"), [...parts, answer?.reason && el("p", {}, say(answer.reason))]);
}

function account(attribute, classes, palette) {
  const likeliest = Object.keys(classes).reduce((a, b) => (classes[b].p > classes[a].p ? b : a));
  const name = chosen.get(attribute) ?? likeliest;
  const buttons = Object.entries(classes).map(([each, { p }]) =>
    toggle(
      `${nameOf(each)} ${percent(p)}`,
      each === name,
      () => (chosen.set(attribute, each), showExplanation()),
      { "--colour": palette.get(each) },
    ),
  );
  const { evidence, p, prior } = classes[name];
  const words = answer.words.map((word, at) =>
    el(
      "span",
      {
        className: evidence[at] > FAINT ? "toward" : evidence[at] < -FAINT ? "away" : "",
        title: evidence[at].toFixed(2),
        style: { "--weight": Math.min(1, Math.abs(evidence[at]) / STRONG) },
      },
      word,
    ),
  );
  return el(
    "div",
    { style: { "--colour": palette.get(name) } },
    el("div", { className: "chips" }, ...buttons),
    el("p", { className: "words", lang: "ja" }, ...words),
    el("p", { className: "note" }, `${nameOf(name)} `, say("against", percent(p), percent(prior))),
  );
}
