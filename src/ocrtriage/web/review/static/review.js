// Which page is on the screen, and when it may be answered.

import { $, element, say } from "./dom.js";
import "./keys.js";
import * as server from "./server.js";
import * as sheets from "./sheet.js";
import { drawProgress, drawSummary } from "./summary.js";
import { ANSWERS, counted, dated, figure, nameAndFolder, path } from "./wording.js";

// A double-click or a bouncing key is over by then, and nobody has judged a page sooner.
const LOOK_MS = 500;
const POLL_MS = 2000;
const AHEAD = 3;
const answerButtons = [...document.querySelectorAll("[data-answer]")];

let outline, state;
let position = 0; // one past the last page is the summary
let shown = null; // the sheet on the screen: only that may be answered
let seen; // the time of the answer that it was shown with
let hasLooked = false;
let isCoolingOff = false; // the second half of a double click must not undo again, or leave the summary
let listedFrom = null; // the page that the list was opened from, which this tab still holds
let busy = false;
let unreachable = "";
let notice = "";
let undone = null;
let drawn = "";

const end = () => outline.entries.length;
const atEnd = () => position === end();
const isOpen = (place) => !place.done && !place.error && !place.elsewhere;
const isFree = (place) => !place.elsewhere;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Go to the nearest wanted page. Another reviewer may take it first, and then the next is tried.
async function deal(from, step, wanted) {
  for (let index = from; index >= 0 && index < end(); index += step) {
    if (!wanted(state.places[index])) continue;
    state = await server.visit(index);
    if (wanted(state.places[index])) return go(index);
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
  [position, shown, hasLooked] = [index, null, false];
  history.replaceState({ position }, "");
  if (!atEnd()) present(index);
}

async function present(index) {
  const sheet = await sheets.load(index);
  if (index !== position) return;
  const current = (shown = { ...sheet });
  seen = state.places[index].label?.answered_at;
  if (sheet.error) poll();
  draw();
  sheets.show(outline.entries[index], sheet);
  prepareAfter(index);
  await new Promise(requestAnimationFrame); // which waits, in a tab that is out of sight
  await pause(LOOK_MS);
  hasLooked ||= shown === current;
  draw();
}

async function prepareAfter(index) {
  const coming = [...state.places.keys()].filter((at) => at > index && isOpen(state.places[at]));
  for (const next of coming.slice(0, AHEAD)) if (position === index) await sheets.load(next);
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
    if (shown) seen = state.places[position].label?.answered_at;
    if (shown && state.places[position].error) sheets.forget(position);
    if (!(error instanceof server.Unreachable)) go(position); // so that the next answer is a new decision
  }
  busy = false;
  draw();
}

function answer(given) {
  act(async () => {
    state = await server.answer(position, given, seen);
    undone = null;
    await deal(position + 1, 1, isOpen);
    if (atEnd()) coolOff();
  }, "That answer may not have been saved.");
}

async function coolOff() {
  isCoolingOff = true;
  await pause(LOOK_MS);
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
  const place = state.places[position];
  const isIdle = !busy && !unreachable;
  const isSettled = atEnd() || hasLooked;
  document.body.setAttribute("aria-busy", busy || isCoolingOff || !isSettled);
  $("sheet").classList.toggle("loading", !shown);
  $("sheet").hidden = $("ask").hidden = $("answers").hidden = atEnd();
  $("end").hidden = !atEnd();
  $("previous").disabled = !isIdle || !state.places.slice(0, position).some(isFree);
  $("next").disabled = !isIdle || atEnd();
  $("list").disabled = !isIdle;
  $("list-label").textContent = atEnd() ? "Back" : "List";
  $("stop").hidden = Boolean(unreachable);
  $("undo").disabled = !isIdle || isCoolingOff || !state.last;
  for (const button of answerButtons) {
    button.disabled = !isIdle || !hasLooked || !shown?.picture;
    button.setAttribute("aria-pressed", Boolean(shown) && place.label?.answer === button.dataset.answer);
  }

  // Rewriting what has not changed would take away a selection, and be read aloud again.
  const now = JSON.stringify([state, position, notice, unreachable, undone, Boolean(shown)]);
  if (now === drawn) return;
  drawn = now;
  say("alert", notice && `${notice} `, unreachable);
  say("position", !atEnd() ? `No. ${figure(position + 1)}` : listedFrom === null ? "End" : "List");
  say("standing", shown && standing(place));
  say("last", ...lastAction());
  drawProgress(outline, state.places);
  if (atEnd()) drawSummary(outline, state.places, listedFrom, openEntry);
}

function openEntry(index) {
  if (!busy && !isCoolingOff) act(() => deal(index, 1, () => true));
}

function toggleList(event) {
  if (event.detail > 1) return;
  if (atEnd()) openEntry(listedFrom ?? end() - 1);
  else act(async () => openList(position));
}

function standing({ label, is_own: isOwn, elsewhere }) {
  if (!label) return elsewhere && "This page is with another reviewer, or open in another tab.";
  const said = `“${ANSWERS[label.answer]}”`;
  return isOwn ? `You answered ${said}.` : `Answered ${said} on ${dated(label.answered_at)}.`;
}

function earlierAnswers() {
  if (!outline.kept || outline.is_of_answered) return "";
  const kept = `${counted(outline.kept, "earlier answer is", "earlier answers are")} kept.`;
  return element("strong", { className: "kept" }, `${kept} This is ${outline.is_resumed ? "the same" : "a new"} sample.`);
}

function lastAction() {
  if (!undone && !state.last) return [earlierAnswers() || "Each answer is saved at once."];
  const [index, { answer: given }] = undone ?? state.last;
  const entry = outline.entries[index];
  const said = element("strong", { className: undone ? "" : given }, `“${ANSWERS[given]}”`);
  return [undone ? "Took back " : "Saved ", said, ` for page ${figure(entry.page)} of `, path(nameAndFolder(entry.path)[0])];
}

for (const button of answerButtons) button.onclick = () => answer(button.dataset.answer);
$("undo").onclick = undo;
$("previous").onclick = () => act(() => deal(position - 1, -1, isFree));
$("next").onclick = () => act(() => deal(position + 1, 1, isFree));
$("list").onclick = toggleList;
$("resume").onclick = () => busy || isCoolingOff || act(() => deal(0, 1, isOpen));

try {
  outline = await server.start();
  state = await server.visit();
} catch (error) {
  say("alert", error.message);
}
if (state) {
  const reloaded = history.state?.position;
  await act(() => (reloaded < end() ? deal(reloaded, 1, isFree) : deal(0, 1, isOpen)));
  for (;;) {
    await pause(POLL_MS);
    if (!busy) await poll();
  }
}
