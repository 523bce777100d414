// The segments side by side. The server searches and sorts all of them, and sends the first.

import { choose, chosen } from "./address.js";
import { cell, figureText } from "./cells.js";
import { button, byId, el, fill, head, note, table, toggle } from "./dom.js";
import {
  count,
  fieldName,
  measureName,
  otherName,
  ownName,
  segmentName,
  valueText,
  whyNone,
} from "./names.js";
import { say } from "./words.js";

export function showSegments(view) {
  byId("segments").hidden = !view.by;
  if (!view.by) return;
  const field = fieldName(view, view.by);
  const search = el("input", {
    type: "search",
    id: "search",
    ariaLabel: say("search", field),
    placeholder: say("search", field),
    value: chosen("search") ?? "",
    oninput: ({ target }) => choose({ search: target.value || null }, false),
  });
  const heads = [
    field,
    sorter(view, "records", say("reviewsHead")),
    ...view.measures.map((measure) => sorter(view, measure, measureName(view, measure))),
  ];
  const highs = [view.whole, ...view.segments].map((each) => each.measures.share?.own?.high ?? 0);
  const widest = Math.max(...highs);
  const all = chosen("all") !== null;
  fill(
    byId("segments"),
    head(say("bySegment", ownName(view), field), search),
    view.matches
      ? table(
          heads,
          view.segments.map((each) => row(view, each, widest)),
        )
      : el("p", { className: "reason" }, say("noMatch")),
    (all || view.matches > view.segments.length) &&
      button(
        all ? say("less") : say("showAll", count(view.matches)),
        () => choose({ all: all ? null : 1 }),
        { id: "more", className: "link" },
      ),
    note(say("segmentsNote")),
  );
}

function sorter(view, sort, label) {
  const sorted = view.sort === sort;
  const ascending = sorted && !view.ascending ? 1 : null;
  const arrow = sorted ? (view.ascending ? " ↑" : " ↓") : "";
  return toggle(label + arrow, sorted, () => choose({ sort, ascending }));
}

function row(view, segment, widest) {
  const pressed = view.chosen.name === segment.name;
  const name = toggle(segmentName(segment), pressed, () =>
    choose({ segment: pressed ? null : segment.name }),
  );
  const figures = view.measures.map((measure) => {
    const { own, other, mark } = segment.measures[measure];
    return cell(
      measureName(view, measure),
      measure === "share" && own && plot(view, own, widest),
      figureText(own, measure, mark),
      other &&
        el("small", { className: "other" }, `${otherName(view)} ${valueText(other, measure)}`),
    );
  });
  return el(
    "tr",
    { key: segment.name, className: segment.few ? "few" : "" },
    el("th", { scope: "row" }, name, segment.few && el("small", {}, say("few"))),
    cell(say("reviewsHead"), count(segment.records)),
    segment.why
      ? el("td", { colSpan: figures.length, className: "note" }, whyNone(view, segment))
      : figures,
  );
}

function plot(view, { low, high, value }, widest) {
  const place = (share) => `${(100 * share) / widest}%`;
  const style = {
    "--low": place(low),
    "--high": place(high),
    "--value": place(value),
    "--whole": place(view.whole.measures.share.own.value),
  };
  return el("span", { className: "range", style }, el("i"), el("b"));
}
