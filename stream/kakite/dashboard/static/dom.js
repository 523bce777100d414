// The page is built from nodes and never from HTML, so users' text stays text.

export const byId = (id) => document.getElementById(id);

export function el(tag, { style = {}, ...properties } = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const [name, value] of Object.entries(style)) node.style.setProperty(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

// Leaves alone what has not changed, so that an update keeps the focus and an open menu.
export function fill(node, children) {
  const fresh = children.filter(Boolean);
  const same =
    fresh.length === node.children.length &&
    fresh.every((child, at) => child.isEqualNode(node.children[at]));
  if (same) return;
  const focused = [...node.querySelectorAll("button")].indexOf(document.activeElement);
  node.replaceChildren(...fresh);
  node.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

export const toggle = (label, pressed, onclick, style) =>
  el("button", { type: "button", ariaPressed: String(pressed), onclick, style }, label);

const PALETTE = [
  "#b8436b",
  "#2b6cb0",
  "#2a9187",
  "#4f8f3a",
  "#9a8418",
  "#c9741a",
  "#b5502f",
  "#7657a8",
];

// Each class has one colour all over the page.
export function colours(attributes) {
  let next = 0;
  const paint = (classes) =>
    new Map(classes.map((name) => [name, PALETTE[next++ % PALETTE.length]]));
  return new Map(attributes.map(([name, classes]) => [name, paint(classes)]));
}

export const REASONS = {
  low_confidence: "#7f8ca3",
  too_little_evidence: "#b9c2d1",
  not_japanese: "#d9a441",
  no_text: "#3d4a63",
};
