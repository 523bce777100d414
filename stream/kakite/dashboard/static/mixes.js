// Everyone who wrote, attribute by attribute.

import { palette } from "./colours.js";
import { byId, el, fill, head } from "./dom.js";
import { fieldName, nameOf, segmentName, spanText, valueText, whyNone } from "./names.js";
import { say } from "./words.js";

export function showMixes(view) {
  const colours = palette(Object.entries(view.classes));
  const mixes = Object.keys(view.classes).map((attribute) => {
    const found = view.mixes[attribute];
    const classes = Object.entries(found.classes).map(([name, measures]) => ({
      name,
      measures,
      style: { "--colour": colours.get(attribute).get(name) },
    }));
    const age = found.mean_age;
    return el(
      "div",
      { key: attribute, style: { "flex-grow": classes.length + 1 } },
      el(
        "h3",
        {},
        nameOf(attribute),
        age && el("small", {}, say("meanAge", ...[age.value, age.low, age.high].map(Math.round))),
      ),
      found.why ? el("p", { className: "reason" }, whyNone(view, found)) : mix(view, classes),
    );
  });
  const title = view.chosen.name === null ? say("mixes") : say("mixesOf", segmentName(view.chosen));
  fill(byId("mixes"), head(title), el("div", { className: "mixes" }, mixes));
}

function mix(view, classes) {
  const bar = classes.map(({ measures, style }) =>
    el("i", { style: { ...style, "flex-grow": 1000 * measures.share.value } }),
  );
  const tiles = classes.map(({ name, measures, style }) =>
    el(
      "div",
      { style },
      el("span", { className: "name" }, nameOf(name)),
      el("strong", {}, valueText(measures.share, "share")),
      el("small", {}, spanText(measures.share, "share")),
      view.mean_fields.map((path) => mean(fieldName(view, path), measures[`mean:${path}`])),
    ),
  );
  return [el("div", { className: "stack" }, bar), el("div", { className: "tiles" }, tiles)];
}

const mean = (label, figure) =>
  el(
    "span",
    { className: "mean" },
    el("small", {}, label),
    valueText(figure),
    figure && el("small", {}, spanText(figure)),
  );
