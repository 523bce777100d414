// Figures as the cells of a table.

import { choose, chosen } from "./address.js";
import { button, el } from "./dom.js";
import { SIGNS, spanText, valueText } from "./names.js";
import { say } from "./words.js";

// `label` stands before it on a phone, where a table has no head.
export const cell = (label, ...content) =>
  el("td", {}, el("span", { className: "label" }, label), el("span", {}, content));

export const figureText = (figure, measure, mark) => [
  mark && el("span", { className: "mark", role: "img", ariaLabel: say(mark) }, SIGNS[mark]),
  el("strong", {}, valueText(figure, measure)),
  figure && el("small", {}, spanText(figure, measure)),
];

// A chart's figures as a table, for the keyboard and for touch. `make` is called only if it is open.
export function figuresOf(chart, make) {
  const open = chosen(`${chart}-table`) !== null;
  const flip = () => choose({ [`${chart}-table`]: open ? null : 1 });
  const properties = { key: "table", className: "link", ariaExpanded: String(open) };
  return [button(say(open ? "hideFigures" : "showFigures"), flip, properties), open && make()];
}
