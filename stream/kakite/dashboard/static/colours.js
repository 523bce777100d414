export const OWN = "#b8436b";
export const OTHER = "#4a6fa5";
export const GREY = "#9aa3b5";

const PALETTE = [OWN, "#2b6cb0", "#2a9187", "#4f8f3a", "#9a8418", "#c9741a", "#b5502f", "#7657a8"];

// A colour for each class, by attribute and name. `classes` are pairs of those.
export function palette(classes) {
  let next = 0;
  const paint = (names) => new Map(names.map((name) => [name, PALETTE[next++ % PALETTE.length]]));
  return new Map(classes.map(([attribute, names]) => [attribute, paint(names)]));
}

export const REASONS = {
  low_confidence: "#7f8ca3",
  too_little_evidence: "#b9c2d1",
  not_japanese: "#d9a441",
  no_text: "#3d4a63",
};
