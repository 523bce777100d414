// Change over time, as a chart and as a table.

import { choose, chosen } from "./address.js";
import { cell, figureText, figuresOf } from "./cells.js";
import { drawTimeline } from "./charts.js";
import { GREY, OTHER, OWN } from "./colours.js";
import { button, byId, el, fill, head, note, table, toggle } from "./dom.js";
import {
  count,
  dayName,
  measureName,
  otherName,
  ownName,
  periodName,
  spanText,
  valueText,
  whyNone,
  writerOf,
} from "./names.js";
import { say } from "./words.js";

const PERIODS = ["day", "week", "month", "quarter", "year"];

export function showTimeline(view) {
  const measure = view.measures.find((each) => each === chosen("measure")) ?? view.measures[0];
  const title = say("overTime", ownName(view), measureName(view, measure));
  const drawn = view.periods.some((row) => row.measures[measure]?.own);
  const switches = (name, all, current, label) =>
    all.length > 1 &&
    el(
      "div",
      { className: "switch", key: name },
      all.map((each) => toggle(label(each), each === current, () => choose({ [name]: each }))),
    );
  fill(
    byId("time-head"),
    head(
      title,
      view.dates && switches("measure", view.measures, measure, (each) => measureName(view, each)),
      view.dates && switches("every", PERIODS, view.every, say),
    ),
    view.dates && !drawn && el("p", { className: "reason" }, whyEmpty(view)),
    view.coarser &&
      button(
        say("coarser", say(view.coarser).toLowerCase()),
        () => choose({ every: view.coarser }),
        {
          className: "action",
        },
      ),
  );
  fill(
    byId("time-foot"),
    drawn && legend(view, measure),
    leftOut(view).map((text) => note(text)),
    drawn && figuresOf("time", () => figures(view, measure)),
  );
  byId("timeline").parentNode.hidden = !drawn;
  byId("timeline").ariaLabel = title;
  if (drawn) drawTimeline(view, measure, writerOf(measure), (row) => describe(view, measure, row));
}

const whyEmpty = (view) =>
  view.chosen.why
    ? whyNone(view, view.chosen)
    : say("noPeriods", say(view.every).toLowerCase(), view.min_size);

const leftOut = ({ dates, undated, hidden_periods, earlier, horizon, min_size }) =>
  [
    undated && say(dates ? "undated" : "noTime", count(undated)),
    hidden_periods && say("hiddenPeriods", count(hidden_periods), min_size),
    earlier && say("earlier"),
    horizon && say("horizon", dayName(horizon)),
  ].filter(Boolean);

function legend(view, measure) {
  const key = (className, text, colour = OWN) =>
    el("span", {}, el("i", { className, style: { "--colour": colour } }), text);
  const any = (test) => view.periods.some(test);
  return el(
    "p",
    { className: "legend" },
    key("line", ownName(view)),
    key("band", say("interval")),
    key("line usual", say("usualLine"), GREY),
    any((row) => row.measures[measure].mark) &&
      el("span", {}, el("span", { className: "mark" }, "▲▼"), say("unusual")),
    any((row) => row.measures[measure].other) && key("line dashed", otherName(view), OTHER),
    any((row) => row.few) && key("hollow", say("few")),
    ["prior", "domain"].map(
      (kind) => any((row) => row.changes.includes(kind)) && key(kind, say(`${kind}Changed`)),
    ),
  );
}

function describe(view, measure, row) {
  const { own, other, mark } = row.measures[measure];
  return [
    own
      ? `${ownName(view)} ${valueText(own, measure)} (${spanText(own, measure)})`
      : whyNone(view, row),
    mark && say(`than_${mark}`, say("usual")),
    other && `${otherName(view)} ${valueText(other, measure)}`,
    say("reviews", count(row.records)),
    ...row.changes.map((kind) => say(`${kind}Changed`)),
  ].filter(Boolean);
}

function figures(view, measure) {
  const compared = view.periods.some((row) => row.measures[measure].other);
  const rows = view.periods.toReversed().map((row) => {
    const { own, other, mark } = row.measures[measure];
    const remarks = [row.few && say("few"), ...row.changes.map((kind) => say(`${kind}Changed`))];
    return el(
      "tr",
      { key: row.period },
      el(
        "th",
        { scope: "row" },
        periodName(row.period, view.every),
        remarks.map((text) => text && el("small", {}, text)),
      ),
      cell(say("reviewsHead"), count(row.records)),
      cell(
        ownName(view),
        own ? figureText(own, measure, mark) : el("small", {}, whyNone(view, row)),
      ),
      compared && cell(otherName(view), figureText(other, measure)),
    );
  });
  return table([say("when"), say("reviewsHead"), ownName(view), compared && otherName(view)], rows);
}
