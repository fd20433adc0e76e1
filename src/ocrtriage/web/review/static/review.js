// Which page is on the screen, and when it may be answered.

import { $, element, setContent } from "./dom.js";
import "./keys.js";
import * as server from "./server.js";
import * as details from "./details.js";
import { drawProgress, drawSummary } from "./summary.js";
import { ANSWERS, counted, formatDate, formatNumber, nameAndFolder, path } from "./wording.js";

// A double-click or a bouncing key is over by then, and nobody has judged a page sooner.
const ANSWER_DELAY_MS = 500;
const POLL_MS = 2000;
const PRELOADED_PAGES = 3;
const answerButtons = [...document.querySelectorAll("[data-answer]")];

let sample, state;
let position = 0; // one past the last page is the summary
let shown = null; // the details on the screen: only that page may be answered
let seen; // the time of the answer that it was shown with
let canAnswer = false;
let isCoolingOff = false; // the second half of a double click must not undo again, or leave the summary
let listedFrom = null; // the page that the list was opened from, which this tab still holds
let busy = false;
let unreachable = "";
let notice = "";
let undone = null;
let lastDrawn = "";

const end = () => sample.entries.length;
const atEnd = () => position === end();
const isOpen = (page) => !page.done && !page.error && !page.open_elsewhere;
const isFree = (page) => !page.open_elsewhere;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Go to the nearest wanted page. Another reviewer may take it first, and then the next is tried.
async function goToNearest(from, step, wanted) {
  for (let index = from; index >= 0 && index < end(); index += step) {
    if (!wanted(state.pages[index])) continue;
    state = await server.visit(index);
    if (wanted(state.pages[index])) return go(index);
  }
  if (step < 0) return;
  state = await server.leave();
  openList(null);
}

function openList(from) {
  listedFrom = from;
  go(end());
}

function go(index) {
  [position, shown, canAnswer] = [index, null, false];
  history.replaceState({ position }, "");
  if (!atEnd()) present(index);
}

async function present(index) {
  const loaded = await details.load(index);
  if (index !== position) return;
  const current = (shown = { ...loaded });
  seen = state.pages[index].label?.answered_at;
  if (loaded.error) poll();
  draw();
  details.show(sample.entries[index], loaded);
  preloadAfter(index);
  await new Promise(requestAnimationFrame); // which waits, in a tab that is out of sight
  await pause(ANSWER_DELAY_MS);
  canAnswer ||= shown === current;
  draw();
}

async function preloadAfter(index) {
  const coming = [...state.pages.keys()].filter((at) => at > index && isOpen(state.pages[at]));
  for (const next of coming.slice(0, PRELOADED_PAGES)) if (position === index) await details.load(next);
}

// One action at a time: the buttons are disabled until it is over.
async function act(action, failure = "") {
  [busy, notice] = [true, ""];
  draw();
  const slow = setTimeout(() => {
    notice = "Waiting for the catalog. Another command may be writing to it.";
    draw();
  }, POLL_MS);
  try {
    await action().finally(() => clearTimeout(slow));
    notice = "";
  } catch (error) {
    notice = error instanceof server.Unreachable ? failure : error.message;
    await poll();
    if (shown) seen = state.pages[position].label?.answered_at;
    if (shown && state.pages[position].error) details.forget(position);
    if (!(error instanceof server.Unreachable)) go(position); // so that the next answer is a new decision
  }
  busy = false;
  draw();
}

function answer(given) {
  act(async () => {
    state = await server.answer(position, given, seen);
    undone = null;
    await goToNearest(position + 1, 1, isOpen);
    if (atEnd()) coolOff();
  }, "That answer may not have been saved.");
}

async function coolOff() {
  isCoolingOff = true;
  await pause(ANSWER_DELAY_MS);
  isCoolingOff = false;
  draw();
}

function undo() {
  const last = state.last;
  act(async () => {
    go(last[0]);
    state = await server.undo().finally(coolOff);
    undone = last;
    go(last[0]);
  }, "That answer may not have been taken back.");
}

async function poll() {
  try {
    state = await server.visit(atEnd() ? undefined : position);
    unreachable = "";
  } catch (error) {
    unreachable = error.message;
  }
  draw();
}

function draw() {
  const page = state.pages[position];
  const isIdle = !busy && !unreachable;
  const isSettled = atEnd() || canAnswer;
  document.body.setAttribute("aria-busy", busy || isCoolingOff || !isSettled);
  $("details").classList.toggle("loading", !shown);
  $("details").hidden = $("ask").hidden = $("answers").hidden = atEnd();
  $("end").hidden = !atEnd();
  $("previous").disabled = !isIdle || !state.pages.slice(0, position).some(isFree);
  $("next").disabled = !isIdle || atEnd();
  $("list").disabled = !isIdle;
  $("list-label").textContent = atEnd() ? "Back" : "List";
  $("stop").hidden = Boolean(unreachable);
  $("undo").disabled = !isIdle || isCoolingOff || !state.last;
  for (const button of answerButtons) {
    button.disabled = !isIdle || !canAnswer || !shown?.picture;
    button.setAttribute("aria-pressed", Boolean(shown) && page.label?.answer === button.dataset.answer);
  }

  // Rewriting what has not changed would take away a selection, and be read aloud again.
  const now = JSON.stringify([state, position, notice, unreachable, undone, Boolean(shown)]);
  if (now === lastDrawn) return;
  lastDrawn = now;
  setContent("alert", notice && `${notice} `, unreachable);
  setContent("position", !atEnd() ? `No. ${formatNumber(position + 1)}` : listedFrom === null ? "End" : "List");
  setContent("answer-note", shown && answerNote(page));
  setContent("last", ...lastAction());
  drawProgress(sample, state.pages);
  if (atEnd()) drawSummary(sample, state.pages, listedFrom, openEntry);
}

function openEntry(index) {
  if (!busy && !isCoolingOff) act(() => goToNearest(index, 1, () => true));
}

function toggleList(event) {
  if (event.detail > 1) return;
  if (atEnd()) openEntry(listedFrom ?? end() - 1);
  else act(async () => openList(position));
}

function answerNote({ label, is_own: isOwn, open_elsewhere: elsewhere }) {
  if (!label) return elsewhere && "This page is with another reviewer, or open in another tab.";
  const said = `“${ANSWERS[label.answer]}”`;
  return isOwn ? `You answered ${said}.` : `Answered ${said} on ${formatDate(label.answered_at)}.`;
}

function earlierAnswers() {
  if (!sample.earlier_answers || sample.shows_answered) return "";
  const kept = `${counted(sample.earlier_answers, "earlier answer is", "earlier answers are")} kept.`;
  return element("strong", { className: "kept" }, `${kept} This is ${sample.is_resumed ? "the same" : "a new"} sample.`);
}

function lastAction() {
  if (!undone && !state.last) return [earlierAnswers() || "Each answer is saved at once."];
  const [index, { answer: given }] = undone ?? state.last;
  const entry = sample.entries[index];
  const said = element("strong", { className: undone ? "" : given }, `“${ANSWERS[given]}”`);
  return [undone ? "Took back " : "Saved ", said, ` for page ${formatNumber(entry.page)} of `, path(nameAndFolder(entry.path)[0])];
}

for (const button of answerButtons) button.onclick = () => answer(button.dataset.answer);
$("undo").onclick = undo;
$("previous").onclick = () => act(() => goToNearest(position - 1, -1, isFree));
$("next").onclick = () => act(() => goToNearest(position + 1, 1, isFree));
$("list").onclick = toggleList;
$("resume").onclick = () => busy || isCoolingOff || act(() => goToNearest(0, 1, isOpen));

try {
  sample = await server.start();
  state = await server.visit();
} catch (error) {
  setContent("alert", error.message);
}
if (state) {
  const reloaded = history.state?.position;
  await act(() => (reloaded < end() ? goToNearest(reloaded, 1, isFree) : goToNearest(0, 1, isOpen)));
  for (;;) {
    await pause(POLL_MS);
    if (!busy) await poll();
  }
}
