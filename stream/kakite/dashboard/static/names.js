// What things are called, and how numbers are written.

import { language, say } from "./words.js";

// Names that come from a model. Those of a user's own model are shown as they are.
const KNOWN = ["gender", "age", "female", "male"];
const DECADE = /^age_(\d+)(?:s|_plus)$/;

export const decadeOf = (name) => Number(DECADE.exec(name)?.[1]);

export function nameOf(name) {
  const decade = decadeOf(name);
  if (decade) return agesName(decade, name.endsWith("plus") ? null : decade);
  return KNOWN.includes(name) ? say(name) : name;
}

// `last` is the first year of the last decade, or null if there is no end.
export function agesName(first, last, youngest) {
  if (last === null) return say("andOver", first);
  if (first === last) return say(first === 10 ? "teens" : "decade", first);
  return youngest ? say("andUnder", last, last + 10) : say("decades", first, last, last + 9);
}

export function audienceName(view, { classes }) {
  const parts = Object.entries(view.classes)
    .filter(([attribute, all]) => classes[attribute]?.length < all.length)
    .map(([attribute, all]) => classesName(classes[attribute], all));
  return parts.length ? parts.reduce((a, b) => say("both", a, b)) : say("everyone");
}

function classesName(names, all) {
  const [first, last] = [names[0], names.at(-1)];
  const unbroken = all.indexOf(last) - all.indexOf(first) === names.length - 1;
  if (!decadeOf(first) || !unbroken) return names.map(nameOf).join(say("or"));
  return agesName(decadeOf(first), last.endsWith("plus") ? null : decadeOf(last), first === all[0]);
}

export const ownName = (view) => audienceName(view, view.audience);
export const otherName = (view) => audienceName(view, view.versus ?? { classes: {} });
export const rivalName = (view) => (view.versus ? otherName(view) : say("theRest"));

// It has none if it is everyone, or is compared with itself.
export const hasRival = (view) => ownName(view) !== otherName(view);

export const fieldName = (view, path) => new Map(view.field_names).get(path) ?? path;

export const measureName = (view, measure) =>
  measure === "share" ? say("share") : fieldName(view, measure.replace("mean:", ""));

export function segmentName({ name, folded, overflow }) {
  if (name === null) return say("allSegments");
  return folded ? say("folded", count(folded)) : overflow ? say("overflow") : name || say("none");
}

export function periodName(period, every) {
  const [year, part] = period.split("-");
  if (every === "year") return say("yearName", year);
  if (every === "quarter") return say("quarterName", year, 3 * part[1] - 2, 3 * part[1], part[1]);
  const day = every === "month" ? undefined : "numeric";
  const options = { year: "numeric", month: "short", day, timeZone: "UTC" };
  const name = new Date(period).toLocaleDateString(language(), options);
  return every === "week" ? say("weekName", name) : name;
}

export const dayName = (day) => periodName(day, "day");

export const count = (number) => number.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const rate = (share) => `${(100 * share).toFixed(1)}%`;
export function decimal(number) {
  const digits = Math.abs(number) < 100 ? 2 : 0;
  return number.toLocaleString("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

export const writerOf = (measure) => (measure === "share" ? percent : decimal);
export const valueText = (figure, measure) => (figure ? writerOf(measure)(figure.value) : "–");
export const spanText = ({ low, high }, measure) =>
  say("span", measure === "share" ? Math.round(100 * low) : decimal(low), writerOf(measure)(high));

export const SIGNS = { above: "▲", below: "▼" };

// Why a group has no figures: the server says which reason holds.
export const whyNone = (view, row) => say(`none_${row.why ?? "few"}`, view.min_size);
