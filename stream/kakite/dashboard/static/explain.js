// The box that explains a pasted text word by word.

import { palette } from "./colours.js";
import { button, byId, el, fill, note, toggle } from "./dom.js";
import { agesName, count, decadeOf, nameOf, percent } from "./names.js";
import { RETRY_MS, askJson } from "./server.js";
import { say } from "./words.js";

const PAUSE_MS = 250;
const PATIENCE_S = 15;
const STRONGEST = 6;
const FAINT = 0.1; // of the strongest word: less is marked only among the strongest

const box = byId("text");
const picked = new Map();
const listed = new Set();
let view = null;
let answer = null;
let timer;

box.addEventListener("input", () => askAfter(PAUSE_MS));

function askAfter(pause) {
  clearTimeout(timer);
  timer = setTimeout(ask, pause);
}

async function ask() {
  const text = box.value;
  const found = text.trim() ? await explanationOf(text) : null;
  if (text !== box.value) return;
  if (found?.reason === "retrying") askAfter(RETRY_MS);
  answer = found;
  picked.clear();
  showExplanation(view);
}

async function explanationOf(text) {
  if ([...text].length > view?.longest_text) return { reason: "tooLong" };
  return (await askJson("explain", PATIENCE_S, text)) ?? { reason: "retrying" };
}

export function showExplanation(latest) {
  view = latest;
  box.placeholder = say("paste");
  const attributes = Object.entries(answer?.attributes ?? {});
  const colours = palette(attributes.map(([name, { classes }]) => [name, Object.keys(classes)]));
  const otherModel = answer?.model && view?.model && answer.model !== view.model;
  fill(
    byId("explanation"),
    otherModel && el("p", { className: "warning" }, say("otherModel")),
    answer?.reason &&
      el("p", { role: "status" }, say(answer.reason, count(view?.longest_text ?? 0))),
    attributes.map(([name, found]) => account(name, found, colours.get(name))),
  );
}

function account(attribute, { label, range, classes }, colours) {
  const names = Object.keys(classes);
  const name =
    picked.get(attribute) ?? names.reduce((a, b) => (classes[b].p > classes[a].p ? b : a));
  const redraw = (change) => () => (change(), showExplanation(view));
  const chips = names.map((each) =>
    toggle(
      `${nameOf(each)} ${percent(classes[each].p)}`,
      each === name,
      redraw(() => picked.set(attribute, each)),
      {
        style: { "--colour": colours.get(each) },
      },
    ),
  );
  const all = listed.has(attribute);
  const totals = byWord(classes[name].words);
  const flip = redraw(() => listed[all ? "delete" : "add"](attribute));
  return el(
    "div",
    { key: attribute, style: { "--colour": colours.get(name) } },
    el("h3", { role: "status" }, verdict(attribute, label, range, names)),
    el("div", { className: "chips outlined" }, chips),
    steps(name, classes[name]),
    el(
      "ul",
      { className: "strongest", lang: "ja" },
      totals.slice(0, all ? undefined : STRONGEST).map(wordItem),
    ),
    totals.length > STRONGEST &&
      button(say(all ? "less" : "allWords"), flip, { className: "link" }),
    el("p", { className: "words", lang: "ja", tabIndex: 0 }, marked(totals)),
    note(say("shadeNote", nameOf(name))),
  );
}

function verdict(attribute, label, range, names) {
  const youngest = range?.min === decadeOf(names[0]);
  const ages = range && agesName(range.min, range.max && range.max - 9, youngest);
  const told = say("verdict", nameOf(attribute), label ? nameOf(label) : say("cannotTell"));
  if (!range) return told;
  return told + (youngest && range.max === null ? say("anyAge") : say("likelyAges", ages));
}

// Each step is the difference of two rounded totals, so that what is shown adds up.
function steps(name, { prior, p, length }) {
  const [before, between, after] = [prior, p - length, p].map((each) => Math.round(100 * each));
  const step = (label, text) => el("div", {}, el("dt", {}, label), el("dd", {}, text));
  return el(
    "dl",
    { className: "steps", ariaLabel: nameOf(name) },
    step(say("before"), `${before}%`),
    step(say("byWords"), signed(between - before, 0)),
    step(say("byLength"), signed(after - between, 0)),
    step(say("after"), `${after}%`),
  );
}

const signed = (points, digits) => (points < 0 ? "−" : "+") + Math.abs(points).toFixed(digits);

// What all uses of each word add, the strongest first.
function byWord(moves) {
  const totals = new Map();
  answer.words.forEach((word, at) =>
    totals.set(word.trim(), (totals.get(word.trim()) ?? 0) + moves[at]),
  );
  return [...totals].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
}

const wordItem = ([word, move]) => el("li", {}, word, el("small", {}, signed(100 * move, 1)));

// Each use has the shade of its word's total, since in a long text a single use weighs little.
function marked(totals) {
  const sizes = totals.map(([, move]) => Math.abs(move));
  const least = Math.min(FAINT * sizes[0], sizes[STRONGEST - 1] ?? Infinity);
  const moves = new Map(totals);
  return answer.words.map((word) => {
    const move = moves.get(word.trim());
    const className = !move || Math.abs(move) < least ? "" : move > 0 ? "toward" : "away";
    return el("span", { className, style: { "--weight": Math.abs(move / sizes[0]) } }, word);
  });
}
