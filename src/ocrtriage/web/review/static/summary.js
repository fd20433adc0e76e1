// The progress, and the list of the whole sample.

import { $, element, say } from "./dom.js";
import { ANSWERS, capital, counted, figure, path } from "./wording.js";

// In a sample of answered pages, the earlier answers stand until they are changed.
const isAnswered = (outline, place) => Boolean(outline.is_of_answered ? place.label : place.done);
const count = (items, test) => items.filter(test).length;

function tally(outline, places) {
  const answered = count(places, (place) => isAnswered(outline, place));
  const open = places.filter((place) => !isAnswered(outline, place));
  const lost = count(open, (place) => place.error);
  const elsewhere = count(places, (place) => place.elsewhere && !place.done && !place.error);
  return { answered, lost, elsewhere, left: open.length - lost, total: places.length - lost };
}

export function drawProgress(outline, places) {
  const { answered, lost, total } = tally(outline, places);
  const again = count(places, (place) => place.done);
  Object.assign($("bar"), { max: total || 1, value: answered });
  const rest = outline.is_of_answered && again ? `${figure(again)} again` : lost && `${figure(lost)} set aside`;
  say("progress", `${figure(answered)} of ${figure(total)} answered`, rest && `, ${rest}`);
}

export function drawSummary(outline, places, current, open) {
  const { answered, lost, elsewhere, left, total } = tally(outline, places);
  say("end-title",
    left ? `${figure(left)} of ${counted(total, "page")} left unanswered`
    : !answered ? "No page can be shown"
    : `Every page ${lost ? "that can be shown " : ""}is answered`);
  say("end-note",
    elsewhere && `${counted(elsewhere, "is", "are")} with another reviewer, or in another tab. `,
    lost && `${counted(lost, "page")} cannot be shown, and ${lost === 1 ? "is" : "are"} set aside. Reload to try again.`);
  const pairs = places.filter((place) => isAnswered(outline, place))
    .map((place) => [Boolean(place.flagged), place.label.answer !== "no_ocr"]);
  say("agreed", figure(count(pairs, ([flagged, needs]) => flagged === needs)));
  say("missed", figure(count(pairs, ([flagged, needs]) => !flagged && needs)));
  say("needless", figure(count(pairs, ([flagged, needs]) => flagged && !needs)));
  $("resume").hidden = left <= elsewhere;

  const rows = document.createDocumentFragment();
  for (const [at, place] of places.entries()) {
    const entry = outline.entries[at];
    const name = element("span", {}, path(entry.path), `, page ${figure(entry.page)}`);
    const className = isAnswered(outline, place) ? place.label.answer : "";
    const status = element("span", { className }, capital(statusOf(outline, place)));
    rows.append(element("li", {}, element("button", { onclick: () => open(at), ariaCurrent: at === current }, name, status)));
  }
  const focused = focusedEntry();
  $("entries").replaceChildren(rows);
  entryButtons()[focused]?.focus({ preventScroll: true });
}

const entryButtons = () => [...$("entries").querySelectorAll("button")];
const focusedEntry = () => entryButtons().indexOf(document.activeElement);

// With no entry in focus, start from the page that the list was opened from.
export function moveFocus(step) {
  const buttons = entryButtons();
  const from = focusedEntry() >= 0 ? focusedEntry() : buttons.findIndex((button) => button.ariaCurrent === "true");
  buttons[Math.max(0, Math.min(from + step, buttons.length - 1))]?.focus();
}

function statusOf(outline, place) {
  if (isAnswered(outline, place)) return ANSWERS[place.label.answer];
  return place.error ? `cannot be shown: ${place.error}` : place.elsewhere ? "with another reviewer" : "unanswered";
}
