// The view as one table for Excel, in the page's own words. The server makes it CSV.

import { chosen, question } from "./address.js";
import { byId, el } from "./dom.js";
import {
  fieldName,
  measureName,
  nameOf,
  otherName,
  ownName,
  periodName,
  segmentName,
  whyNone,
} from "./names.js";
import { ask } from "./server.js";
import { listsOf } from "./voices.js";
import { say } from "./words.js";

const PATIENCE_S = 30;

export async function download() {
  try {
    const view = await (await ask(`view?${question()}&all=1`, PATIENCE_S)).json();
    const file = await (await ask("csv", PATIENCE_S, JSON.stringify(rowsOf(view)))).blob();
    const href = URL.createObjectURL(file);
    el("a", { href, download: "kakite.csv" }).click();
    URL.revokeObjectURL(href);
  } catch {
    byId("download").textContent = say("downloadFailed");
  }
}

// A row says which part of the page it is from, where, when, who and what, and then the figures.
function rowsOf(view) {
  const [here, span] = [segmentName(view.chosen), datesOf(view)];
  const words = "when audience csvItem csvValue csvLow csvHigh reviewsHead csvRemark".split(" ");
  const where = view.by ? fieldName(view, view.by) : say("where");
  return [
    [say("csvPart"), where, ...words.map((word) => say(word))],
    ...figures(view, [say("csvTotal"), here, span], view.chosen),
    ...listsOf(view).flatMap((list) => terms(view, list, here, span)),
    ...view.periods.flatMap((row) =>
      figures(view, [say("csvTime"), here, periodName(row.period, view.every)], row),
    ),
    ...view.segments.flatMap((row) =>
      figures(view, [say("csvSegments"), segmentName(row), span], row),
    ),
    ...mixes(view, [say("mixes"), here, span]),
  ];
}

const datesOf = ({ dates }) =>
  dates && say("between", chosen("since") ?? dates[0], chosen("until") ?? dates[1]);

const ends = (figure, scale) =>
  ["value", "low", "high"].map((end) => (figure ? Number((scale * figure[end]).toFixed(4)) : null));

const cells = (view, measure, figure) =>
  measure === "share"
    ? [say("csvShare"), ...ends(figure, 100)]
    : [say("mean", measureName(view, measure)), ...ends(figure, 1)];

function figures(view, place, row) {
  return view.measures.flatMap((measure) => {
    const { own, other, mark } = row.measures[measure];
    const remarks = [!own && whyNone(view, row), row.few && say("few"), mark && say(mark)];
    const line = (who, figure, remark) => [
      ...place,
      who,
      ...cells(view, measure, figure),
      row.records,
      remark,
    ];
    return [
      line(ownName(view), own, remarks.filter(Boolean).join(" / ")),
      ...(other ? [line(otherName(view), other, null)] : []),
    ];
  });
}

function mixes(view, place) {
  const classes = Object.values(view.mixes).flatMap((mix) => Object.entries(mix.classes));
  const line = (name, measure, figure) => [
    ...place,
    nameOf(name),
    ...cells(view, measure, figure),
    view.chosen.records,
    null,
  ];
  return classes.flatMap(([name, found]) =>
    view.measures.map((measure) => line(name, measure, found[measure])),
  );
}

function terms(view, list, here, span) {
  const [field, most] = view.voices.low ?? [];
  const limit = () => ` (${say("lowBefore", fieldName(view, field))}${most}${say("lowAfter")})`;
  const part = say(list.id) + (list.id === "complains" ? limit() : "");
  const [own, rival] = list.sides.map((side) =>
    list.id === "rising" ? [side, ownName(view)] : [span, side],
  );
  const line = (side, term, rate, remark) => [
    part,
    here,
    ...side,
    say("csvTerm", term),
    ...ends(rate, 100),
    null,
    remark,
  ];
  return list.terms.flatMap(({ term, rate, versus_rate, clear }) => [
    line(own, term, rate, clear ? say("above") : null),
    line(rival, term, versus_rate, null),
  ]);
}
