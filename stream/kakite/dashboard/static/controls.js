// Who, against whom, where and when.

import { choose, chosen } from "./address.js";
import { byId, el, fill, menu, toggle } from "./dom.js";
import { audienceName, decadeOf, fieldName, nameOf, segmentName } from "./names.js";
import { say } from "./words.js";

const RECENT_MONTHS = [12, 3];

export function showControls(view) {
  const offers = view.offered.map((each) =>
    toggle(audienceName(view, each), same(each, view.audience), () =>
      choose({ audience: each.spec }),
    ),
  );
  fill(
    byId("controls"),
    group("audience", picker(view, "audience"), el("div", { className: "chips" }, offers)),
    group("versus", rival(view), view.versus && picker(view, "versus")),
    view.by && group("where", places(view)),
    view.dates && group("when", dates(view)),
  );
}

const same = (one, other) => JSON.stringify(one.classes) === JSON.stringify(other.classes);

const group = (id, ...controls) =>
  el(
    "div",
    { id, key: id, role: "group", ariaLabel: say(id) },
    el("span", { className: "label" }, say(id)),
    el("div", {}, controls),
  );

// A menu for each attribute, and two for a span of decades. Each holds its part of the audience.
function picker(view, which) {
  const changed = ({ target }) => choose({ [which]: specOf(view, target) });
  const menus = Object.entries(view.classes).map(([attribute, all]) => {
    const own = view[which].classes[attribute] ?? all;
    const of = (label, options, value, end = "") =>
      menu(label, options, value, changed, { name: attribute + end, key: attribute + end });
    const options = all.map((name) => [name, nameOf(name)]);
    if (!decadeOf(all[0]))
      return of(
        nameOf(attribute),
        [["", say("any", nameOf(attribute))], ...options],
        own.length === 1 ? own[0] : "",
      );
    return [
      of(say("youngest"), options, own[0], " from"),
      say("to"),
      of(say("oldest"), options, own.at(-1), " to"),
    ];
  });
  return el("div", { className: "picker", key: "picker" }, menus);
}

// Read from the menus and not from the last answer, which quick changes outrun.
function specOf(view, changed) {
  const named = (name) => [...changed.parentNode.children].find((each) => each.name === name);
  const everyClass = Object.values(view.classes).flat();
  const parts = Object.entries(view.classes).map(([attribute, all]) => {
    if (!decadeOf(all[0])) {
      const { value } = named(attribute);
      return everyClass.filter((each) => each === value).length > 1
        ? `${attribute}=${value}`
        : value;
    }
    const [from, to] = [named(`${attribute} from`), named(`${attribute} to`)];
    if (from.selectedIndex > to.selectedIndex) from.value = to.value = changed.value;
    if (from.value === all[0] && to.value === all.at(-1)) return "";
    const beyond = all[to.selectedIndex + 1];
    return decadeOf(from.value) + (beyond ? `-${decadeOf(beyond) - 1}` : "+");
  });
  return parts.filter(Boolean).join(",") || view.everyone;
}

function rival(view) {
  const first = view.offered.find((each) => !same(each, view.audience));
  const options = [
    ["", say("theRest")],
    ["audience", say("anotherAudience")],
  ];
  return menu(say("versus"), options, view.versus ? "audience" : "", ({ target }) =>
    choose({ versus: target.value ? first.spec : null }),
  );
}

function places(view) {
  const fields = view.fields.map((path) => [path, fieldName(view, path)]);
  const segments = [{ name: null }, ...view.segment_names].map((each) => [
    JSON.stringify(each.name),
    segmentName(each),
  ]);
  return [
    fields.length > 1 &&
      menu(say("groupBy"), fields, view.by, ({ target }) =>
        choose({ by: target.value, segment: null, search: null }),
      ),
    menu(
      fieldName(view, view.by),
      segments,
      JSON.stringify(view.chosen?.name ?? null),
      ({ target }) => choose({ segment: JSON.parse(target.value) }),
      { id: "segment", key: "segment" },
    ),
  ];
}

function dates(view) {
  const end = (name, otherwise) =>
    el("input", {
      type: "date",
      id: name,
      key: name,
      ariaLabel: say(name),
      // A year that is half typed is no choice yet.
      min: "1000-01-01",
      max: "9999-12-31",
      value: chosen(name) ?? otherwise,
      onchange: ({ target }) => target.validity.valid && choose({ [name]: target.value || null }),
    });
  const span = (label, since) =>
    toggle(label, chosen("since") === since && !chosen("until"), () =>
      choose({ since, until: null }),
    );
  const spans = [
    span(say("allDates"), null),
    RECENT_MONTHS.map((months) =>
      span(say("lastMonths", months), monthsUpTo(view.dates[1], months)),
    ),
  ];
  return [
    end("since", view.dates[0]),
    say("to"),
    end("until", view.dates[1]),
    el("div", { className: "chips" }, spans),
  ];
}

// The first day of the last so many calendar months, of which the day `last` is in the last.
function monthsUpTo(last, months) {
  const [year, month] = last.split("-").map(Number);
  const first = new Date(last);
  first.setUTCFullYear(year, month - months, 1);
  return first.toISOString().slice(0, 10);
}
