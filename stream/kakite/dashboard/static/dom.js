// The page is built from nodes and never from HTML, so users' text stays text.

const HANDLERS = ["onclick", "onchange", "oninput"];

export const byId = (id) => document.getElementById(id);

// Children may be nested in lists. Those that are false, null or empty are left out.
export function el(tag, { style = {}, key, ...properties } = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(style)) node.style.setProperty(name, value);
  if (key !== undefined) node.dataset.key = key;
  node.append(...children.flat(Infinity).filter(Boolean));
  return Object.assign(node, properties);
}

// Changes nodes in place, so that an update keeps the focus, the caret and an open menu.
// A node with a `key` stays the same node wherever it moves among its siblings.
export function fill(parent, ...children) {
  const focused = document.activeElement;
  patchChildren(parent, el("div", {}, children));
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function patchChildren(parent, model) {
  const old = Map.groupBy([...parent.childNodes], identity);
  const wanted = [...model.childNodes].map((fresh) => {
    const kept = old.get(identity(fresh))?.shift();
    return kept ? patch(kept, fresh) : fresh;
  });
  for (const gone of [...old.values()].flat()) gone.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

const identity = (node) => `${node.nodeName} ${node.dataset?.key}`;

function patch(node, fresh) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return node;
  }
  const { value } = fresh;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const wanted = fresh.getAttribute(name);
    if (wanted === node.getAttribute(name)) continue;
    if (name === "style") node.style.cssText = fresh.style.cssText;
    else if (wanted === null) node.removeAttribute(name);
    else node.setAttribute(name, wanted);
  }
  for (const name of HANDLERS) node[name] = fresh[name];
  patchChildren(node, fresh);
  // What she is in the middle of typing or picking is newer than any answer.
  if (node.matches("input:not(:focus), select:not(:focus)")) node.value = value;
  return node;
}

export const button = (label, onclick, properties) =>
  el("button", { type: "button", onclick, ...properties }, label);

export const toggle = (label, pressed, onclick, properties) =>
  button(label, onclick, { ariaPressed: String(pressed), ...properties });

// `options` are pairs of a value and its label.
export const menu = (ariaLabel, options, value, onchange, properties) =>
  el(
    "select",
    { ariaLabel, value, onchange, ...properties },
    options.map(([each, label]) => el("option", { key: each, value: each }, label)),
  );

export const head = (title, ...rest) => el("div", { className: "head" }, el("h2", {}, title), rest);

export const note = (...text) => el("p", { className: "note" }, text);

export function table(heads, rows, properties = {}) {
  const cells = heads.filter(Boolean).map((each) => el("th", { scope: "col" }, each));
  return el("table", properties, el("thead", {}, el("tr", {}, cells)), el("tbody", {}, rows));
}
