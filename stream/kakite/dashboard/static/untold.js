// Reviews that do not tell who wrote them, by reason.

import { choose, chosen } from "./address.js";
import { cell, figuresOf } from "./cells.js";
import { drawAbstentions } from "./charts.js";
import { REASONS } from "./colours.js";
import { byId, el, fill, head, note, table, toggle } from "./dom.js";
import { nameOf, percent, periodName, whyNone } from "./names.js";
import { say } from "./words.js";

const reasons = Object.keys(REASONS);

export function showUntold(view) {
  const attributes = Object.keys(view.classes);
  const attribute = attributes.find((each) => each === chosen("attribute")) ?? attributes[0];
  const rateOf = (row, reason) =>
    row.abstained[attribute] && row.abstained[attribute][reason] / row.records;
  const text = (row, reason) => (row.abstained[attribute] ? percent(rateOf(row, reason)) : "–");
  const drawn = view.periods.some((row) => row.abstained[attribute]);

  const switches = attributes.map((each) =>
    toggle(nameOf(each), each === attribute, () => choose({ attribute: each })),
  );
  fill(byId("untold-head"), head(say("untold"), el("div", { className: "switch" }, switches)));
  const totals = reasons.map((reason) =>
    el(
      "p",
      { style: { "--colour": REASONS[reason] } },
      el("span", { className: "name" }, say(reason)),
      el("strong", {}, text(view.chosen, reason)),
    ),
  );
  const heads = [say("when"), ...reasons.map((reason) => say(reason))];
  const period = (row) =>
    el(
      "tr",
      { key: row.period },
      el("th", { scope: "row" }, periodName(row.period, view.every)),
      reasons.map((reason) => cell(say(reason), text(row, reason))),
    );
  fill(
    byId("untold-foot"),
    el("div", { id: "reasons" }, totals),
    note(say("untoldNote")),
    drawn && figuresOf("untold", () => table(heads, view.periods.toReversed().map(period))),
  );
  byId("abstentions").parentNode.hidden = !drawn;
  byId("abstentions").ariaLabel = say("untold");
  if (drawn)
    drawAbstentions(view, rateOf, (row) =>
      row.abstained[attribute]
        ? reasons.map((reason) => `${say(reason)} ${text(row, reason)}`)
        : [whyNone(view, row)],
    );
}
