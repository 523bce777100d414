// What she should know before she trusts a figure.

import { byId, el, fill } from "./dom.js";
import { count, percent } from "./names.js";
import { say } from "./words.js";

const NOT_LIVE = ["offline", "stalled", "reading", "words"];

export function showNotices(view, state) {
  const notices = [
    NOT_LIVE.includes(state) && say(`${state}Note`),
    ...(view ? about(view, state) : []),
  ];
  fill(
    byId("notices"),
    notices.filter(Boolean).map((text) => el("p", {}, text)),
  );
}

function whyEmpty({ audience, filtered_out, problems }) {
  if (audience) return "emptySpan";
  return filtered_out ? "filteredOut" : problems ? "nothingRead" : "waiting";
}

function about(view, state) {
  const { doubt } = view;
  return [
    !view.chosen && !NOT_LIVE.includes(state) && say(whyEmpty(view)),
    view.unknown_audience && say("unknownAudience"),
    view.unknown_segment && say("unknownSegment", view.min_size),
    doubt && [
      el("strong", {}, say(doubt.kind)),
      say(`${doubt.kind}Note`, percent(doubt.part)),
      say("ask", doubt.labels),
    ],
    ...view.unseen.map(([path, near]) => say(near ? "misspelt" : "unseen", path, near)),
    view.problems && say("problems", count(view.problems)),
  ];
}
