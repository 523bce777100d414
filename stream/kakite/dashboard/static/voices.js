// What they say, what they complain about, and what is rising.

import { choose } from "./address.js";
import { byId, el, fill, head, note } from "./dom.js";
import { count, fieldName, hasRival, ownName, periodName, rate, rivalName } from "./names.js";
import { say } from "./words.js";

// Each list of terms, with its title and the names of its two sides.
export function listsOf(view) {
  const { says, complains, rising } = view.voices ?? {};
  const sides = [ownName(view), rivalName(view)];
  const periods = () =>
    [rising.period, rising.previous].map((each) => each && periodName(each, view.every));
  return [
    says && hasRival(view) && { ...says, id: "says", sides },
    complains && hasRival(view) && { ...complains, id: "complains", sides },
    rising && { ...rising, id: "rising", sides: periods() },
  ].filter(Boolean);
}

export function showVoices(view) {
  byId("voices").hidden = Boolean(view.chosen.why);
  const lists = listsOf(view);
  const estimated = lists.some((list) => list.terms.length && list.declared < list.texts);
  fill(
    byId("voices"),
    head(say("voices", ownName(view))),
    !hasRival(view) && el("p", { className: "reason" }, say("noRival")),
    view.voices
      ? el(
          "div",
          { className: "cards" },
          lists.map((list) => column(view, list)),
        )
      : el("p", { className: "reason" }, say("noVoices")),
    view.voices && note(say("voicesNote"), estimated && say("voicesEstimated")),
    view.voices?.forgotten && note(say("forgotten", count(view.voices.forgotten))),
  );
}

function column(view, list) {
  const [subjects, style] = ["subject", "style"].map((kind) =>
    list.terms.filter((term) => term.kind === kind),
  );
  const widest = Math.max(...subjects.map((term) => term.rate.value));
  const side = (className, name) => el("span", {}, el("i", { className }), name);
  return el(
    "div",
    { id: list.id, key: list.id },
    el("h3", {}, say(list.id), list.id === "complains" && threshold(view)),
    list.terms.length
      ? el("p", { className: "legend" }, side("own", list.sides[0]), side("rival", list.sides[1]))
      : el("p", { className: "reason" }, say(whyEmpty(list))),
    el(
      "ol",
      { className: "terms" },
      subjects.map((term) => item(term, widest)),
    ),
    subjects.length && !subjects.some((term) => term.clear) && note(say("onlyHints")),
    style.length &&
      note(say("style"), el("span", { lang: "ja" }, style.map(({ term }) => term).join("、"))),
  );
}

const whyEmpty = ({ id, status }) =>
  status !== "withheld" ? "noTerms" : id === "complains" ? "fewComplaints" : "fewWriters";

function threshold(view) {
  const [field, most] = view.voices.low;
  const input = el("input", {
    type: "number",
    id: "low",
    step: "any",
    value: most,
    onchange: ({ target }) => choose({ low: target.value || null }),
  });
  return el("label", {}, say("lowBefore", fieldName(view, field)), input, say("lowAfter"));
}

function item(term, widest) {
  const bar = (className, { value }) =>
    el("i", { className, style: { width: `${(100 * value) / widest}%` } });
  return el(
    "li",
    { key: term.term, className: term.clear ? "" : "unclear" },
    el("span", { lang: "ja", className: "term" }, term.term),
    el("span", { className: "bars" }, bar("own", term.rate), bar("rival", term.versus_rate)),
    el(
      "span",
      {},
      term.clear && el("span", { className: "mark", role: "img", ariaLabel: say("above") }, "▲"),
      el("strong", {}, rate(term.rate.value)),
    ),
    el("small", {}, rate(term.versus_rate.value)),
  );
}
