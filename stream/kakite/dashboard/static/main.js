// Keeps the page in step with the server and with the address.

import { choose, chosen, onChoice, question } from "./address.js";
import { showAnswer } from "./answer.js";
import { showControls } from "./controls.js";
import { byId, fill, toggle } from "./dom.js";
import { showExplanation } from "./explain.js";
import { showMixes } from "./mixes.js";
import { showNotices } from "./notices.js";
import { showSegments } from "./segments.js";
import { RETRY_MS, askJson } from "./server.js";
import { showTimeline } from "./timeline.js";
import { showUntold } from "./untold.js";
import { showVoices } from "./voices.js";
import { LANGUAGES, say } from "./words.js";

const STATUS_PATIENCE_S = 4;
const VIEW_PATIENCE_S = 20;
// Counting waits while a view is made, so the page rests this many times as long as one took.
const REST = 4;
const LONGEST_REST_MS = 10_000;

let view = null;
let answered = null; // the question that `view` answers
let state = "connecting";
let refreshing = false;
let timer;

// One request at a time: choices made meanwhile become one more.
async function refresh() {
  if (refreshing) return;
  refreshing = true;
  clearTimeout(timer);
  const [asked, before, started] = [question(), [view, state], performance.now()];
  // The state is asked for first, so that it never says more than is true of the figures.
  const status = await askJson("status", STATUS_PATIENCE_S);
  const current = asked === answered && status?.version === view.version;
  const fresh = status && (current ? view : await askJson(`view?${asked}`, VIEW_PATIENCE_S));
  if (fresh) [view, answered] = [fresh, asked];
  state = fresh ? status.state : "offline";
  refreshing = false;
  const rest = Math.max(RETRY_MS, fresh ? REST * (performance.now() - started) : 0);
  timer = setTimeout(refresh, fresh && asked !== question() ? 0 : Math.min(rest, LONGEST_REST_MS));
  if (view !== before[0] || state !== before[1]) show();
}

function show() {
  showFrame();
  showNotices(view, state);
  showExplanation(view);
  // An answer to an earlier question would undo what she has chosen since.
  const behind = answered !== question();
  byId("figures").ariaBusy = String(behind);
  if (behind) return;
  byId("controls").hidden = !view.audience;
  byId("figures").hidden = !view.chosen;
  if (view.audience) showControls(view);
  if (!view.chosen) return;
  for (const panel of [showAnswer, showVoices, showTimeline, showSegments, showMixes, showUntold])
    panel(view);
}

function showFrame() {
  const language = (chosen("lang") ?? navigator.language).startsWith("ja") ? "ja" : "en";
  document.documentElement.lang = language;
  document.title = `kakite · ${say("tagline")}`;
  for (const node of document.querySelectorAll("[data-word]")) fill(node, say(node.dataset.word));
  fill(
    byId("languages"),
    Object.entries(LANGUAGES).map(([lang, label]) =>
      toggle(label, lang === language, () => choose({ lang })),
    ),
  );
  byId("status").className = state;
  fill(byId("status"), [say(state), view?.source].filter(Boolean).join(" · "));
}

onChoice(() => {
  show();
  if (answered !== question()) refresh();
});
show();
refresh();
