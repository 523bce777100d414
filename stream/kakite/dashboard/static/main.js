// Asks the server for a view, and draws it. What the reader has chosen lives in the address.

import { drawAbstentions, drawTimeline } from "./charts.js";
import { byId, colours, el, fill, toggle } from "./dom.js";
import { showExplanation } from "./explain.js";
import { showMixes, showNotices, showReasons, showSegments, titleOf, valueOf } from "./panels.js";
import { LANGUAGES, count, nameOf, say } from "./words.js";

const POLL_MS = 2000;

const choices = new URLSearchParams(location.hash.slice(1));
let view = null;
let answered = null; // the question that `view` answers
let connected = true;
let expanded = false;

function choose(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) choices.delete(name);
    else choices.set(name, value);
  }
  history.replaceState(null, "", `#${choices}`);
  show();
  if (question() !== answered) refresh();
}

function question() {
  return String(
    new URLSearchParams([...choices].filter(([name]) => ["by", "segment", "every"].includes(name))),
  );
}

async function refresh() {
  const asked = question();
  const before = [view, connected];
  try {
    const response = await fetch(
      `api/view?${asked}${asked === answered ? `&entries=${view.entries}` : ""}`,
    );
    const fresh = response.status === 204 ? view : await response.json();
    if (asked !== question()) return;
    [view, answered, connected] = [fresh, asked, true];
  } catch {
    [answered, connected] = [null, false];
  }
  if (view !== before[0] || connected !== before[1]) show();
}

function show() {
  const preferred = choices.get("lang") ?? navigator.language;
  const language = (document.documentElement.lang = preferred.startsWith("ja") ? "ja" : "en");
  for (const node of document.querySelectorAll("[data-word]"))
    node.textContent = say(node.dataset.word);
  fill(
    byId("languages"),
    Object.entries(LANGUAGES).map(([lang, label]) =>
      toggle(label, lang === language, () => choose({ lang })),
    ),
  );
  byId("status").className = connected ? "live" : "offline";
  byId("status").textContent = connected
    ? [say("live"), view?.source].filter(Boolean).join(" · ")
    : say("offline");
  showExplanation();
  if (!view) return;
  showNotices(view);
  byId("figures").hidden = !view.whole;
  if (view.whole) showFigures();
}

function showFigures() {
  const attributes = Object.entries(view.whole.attributes).map(([name, found]) => [
    name,
    Object.keys(found.classes),
  ]);
  const palette = colours(attributes);
  const [attribute, classes] =
    attributes.find(([name]) => name === choices.get("attribute")) ?? attributes[0];
  const name = classes.find((each) => each === choices.get("class")) ?? classes[0];
  const colour = palette.get(attribute).get(name);

  showFilters();
  showMixes(view, palette);
  const chip = (of, each) =>
    toggle(
      nameOf(each),
      of === attribute && each === name,
      () => choose({ attribute: of, class: each }),
      { "--colour": palette.get(of).get(each) },
    );
  fill(
    byId("classes"),
    attributes.map(([of, all]) =>
      el("div", { className: "chips" }, ...all.map((each) => chip(of, each))),
    ),
  );
  fill(
    byId("every"),
    ["day", "week", "month"].map((every) =>
      toggle(say(every), every === view.every, () => choose({ every })),
    ),
  );
  byId("time-title").textContent = byId("timeline").ariaLabel = say("overTime", nameOf(name));
  byId("abstain-title").textContent = byId("abstentions").ariaLabel = say(
    "abstain",
    nameOf(attribute),
  );
  byId("compare-title").textContent = say("compare", nameOf(name), view.by);

  const dated = view.periods.length > 0;
  const hidden = view.periods.filter((each) => each.attributes[attribute].status === "withheld");
  byId("hidden-periods").hidden = !hidden.length;
  byId("hidden-periods").textContent = say("hiddenPeriods", hidden.length, view.min_size);
  byId("no-time").hidden = dated;
  for (const node of document.querySelectorAll(".dated, #every")) node.hidden = !dated;
  byId("compare").hidden = !view.by;
  if (view.by)
    showSegments(view, attribute, name, colour, expanded, (segment) => choose({ segment }));
  showReasons(view, attribute);
  if (dated) drawTimeline(view, attribute, name, colour);
  if (dated) drawAbstentions(view, attribute);
}

function showFilters() {
  const [field, segment] = [byId("field"), byId("segment")];
  Object.assign(field, { hidden: view.fields.length < 2, ariaLabel: say("field") });
  Object.assign(segment, { hidden: !view.by, ariaLabel: say("segment") });
  fill(
    field,
    view.fields.map((value) => el("option", { value }, value)),
  );
  field.value = view.by;
  const groups = view.segments.toSorted((a, b) =>
    titleOf(a).localeCompare(titleOf(b), "ja", { numeric: true }),
  );
  const options = groups.map((group) =>
    el("option", { value: JSON.stringify(valueOf(group)) }, titleOf(group)),
  );
  fill(segment, [el("option", { value: "null" }, say("all")), ...options]);
  segment.value = JSON.stringify(view.chosen.by ? valueOf(view.chosen) : null);
  byId("count").textContent = say("records", count(view.chosen.records));
}

function poll() {
  refresh().finally(() => setTimeout(poll, POLL_MS));
}

byId("field").onchange = ({ target }) => choose({ by: target.value, segment: null });
byId("segment").onchange = ({ target }) => choose({ segment: JSON.parse(target.value) });
byId("more").onclick = () => ((expanded = !expanded), show());
show();
poll();
