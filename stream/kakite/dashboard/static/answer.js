// The short answer: how many they are, how they rate it, and whether that is changing.

import { download } from "./download.js";
import { button, byId, el, fill, head, note } from "./dom.js";
import {
  SIGNS,
  count,
  fieldName,
  hasRival,
  measureName,
  otherName,
  ownName,
  periodName,
  rivalName,
  segmentName,
  spanText,
  valueText,
  whyNone,
} from "./names.js";
import { say } from "./words.js";

export function showAnswer(view) {
  const { chosen } = view;
  const title =
    chosen.name === null ? ownName(view) : say("ofSegment", ownName(view), segmentName(chosen));
  const basis =
    say("basis", count(chosen.records)) +
    (chosen.declared ? say("declared", count(chosen.declared)) : "");
  const tiles = view.measures.map((measure) => tile(view, measure));
  fill(
    byId("answer"),
    head(
      title,
      el("span", { id: "count", className: "note" }, basis),
      button(say("download"), download, { id: "download", className: "action" }),
    ),
    chosen.why
      ? el("p", { className: "reason" }, whyNone(view, chosen))
      : [el("div", { className: "cards" }, tiles), caveat(view)],
  );
}

const caveat = ({ chosen, whole, doubt }) =>
  note(say(chosen.few ? "fewNote" : "spanNote"), !whole.declared && !doubt && say("narrower"));

function tile(view, measure) {
  const figures = view.chosen.measures[measure];
  const { own, other } = figures;
  const title = measure === "share" ? say("shareTitle") : say("mean", measureName(view, measure));
  return el(
    "div",
    { key: measure },
    el("h3", {}, title),
    el(
      "p",
      {},
      el("strong", {}, valueText(own, measure)),
      el("small", {}, own ? spanText(own, measure) : say("none_few", view.min_size)),
      other &&
        el("span", { className: "other" }, `${otherName(view)} ${valueText(other, measure)}`),
    ),
    own && el("ul", {}, findings(view, measure, figures)),
  );
}

function findings(view, measure, { mark, versus }) {
  const finding = (sign, ...text) =>
    el("li", { className: sign ? "clear" : "" }, el("i", {}, SIGNS[sign] ?? "–"), text);
  const against = (sign, whom) => finding(sign, say(`than_${sign ?? "same"}`, whom));
  const overall = valueText(view.whole.measures[measure].own, measure);
  const latest = view.periods.findLast((row) => row.measures[measure].own);
  const lately = latest?.measures[measure];
  return [
    versus && hasRival(view) && against(versus.mark, rivalName(view)),
    view.chosen.name !== null && against(mark, say("theWhole", overall, fieldName(view, view.by))),
    view.periods.length > 1 &&
      lately &&
      finding(
        lately.mark,
        say(
          `lately_${lately.mark ?? "same"}`,
          periodName(latest.period, view.every),
          valueText(lately.own, measure),
        ),
      ),
  ];
}
