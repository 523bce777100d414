// All that the reader has chosen lives in the address, so a link, a reload and Back all work.

// These change only how an answer is drawn.
const DRAWING = ["lang", "measure", "attribute", "time-table", "untold-table"];

const choices = () => new URLSearchParams(location.hash.slice(1));

export const chosen = (name) => choices().get(name);

// What to ask the server.
export const question = () =>
  String(new URLSearchParams([...choices()].filter(([name]) => !DRAWING.includes(name))));

// A change of null takes a choice back. Typing is no step for Back to undo, so it does not `push`.
export function choose(changes, push = true) {
  const all = choices();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) all.delete(name);
    else all.set(name, value);
  }
  history[push ? "pushState" : "replaceState"](null, "", `#${all}`);
  dispatchEvent(new Event("choice"));
}

export function onChoice(listener) {
  addEventListener("choice", listener);
  addEventListener("hashchange", () => {
    // A control with the focus keeps its own value, which Back or a link has just overruled.
    if (document.activeElement.matches("input, select")) document.activeElement.blur();
    listener();
  });
}
