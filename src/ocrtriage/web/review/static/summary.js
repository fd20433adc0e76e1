// The progress, and the list of the whole sample.

import { $, element, setContent } from "./dom.js";
import { ANSWERS, capitalise, counted, formatNumber, path } from "./wording.js";

// In a sample of answered pages, the earlier answers stand until they are changed.
const isAnswered = (sample, page) => Boolean(sample.shows_answered ? page.label : page.done);
const count = (items, test) => items.filter(test).length;

function tally(sample, pages) {
  const answered = count(pages, (page) => isAnswered(sample, page));
  const open = pages.filter((page) => !isAnswered(sample, page));
  const lost = count(open, (page) => page.error);
  const elsewhere = count(pages, (page) => page.open_elsewhere && !page.done && !page.error);
  return { answered, lost, elsewhere, left: open.length - lost, total: pages.length - lost };
}

export function drawProgress(sample, pages) {
  const { answered, lost, total } = tally(sample, pages);
  const again = count(pages, (page) => page.done);
  Object.assign($("bar"), { max: total || 1, value: answered });
  const rest = sample.shows_answered && again ? `${formatNumber(again)} again` : lost && `${formatNumber(lost)} set aside`;
  setContent("progress", `${formatNumber(answered)} of ${formatNumber(total)} answered`, rest && `, ${rest}`);
}

export function drawSummary(sample, pages, current, open) {
  const { answered, lost, elsewhere, left, total } = tally(sample, pages);
  setContent("end-title",
    left ? `${formatNumber(left)} of ${counted(total, "page")} left unanswered`
    : !answered ? "No page can be shown"
    : `Every page ${lost ? "that can be shown " : ""}is answered`);
  setContent("end-note",
    elsewhere && `${counted(elsewhere, "is", "are")} with another reviewer, or in another tab. `,
    lost && `${counted(lost, "page")} cannot be shown, and ${lost === 1 ? "is" : "are"} set aside. Reload to try again.`);
  const pairs = pages.filter((page) => isAnswered(sample, page))
    .map((page) => [Boolean(page.flagged), page.label.answer !== "no_ocr"]);
  setContent("agreed", formatNumber(count(pairs, ([flagged, needs]) => flagged === needs)));
  setContent("missed", formatNumber(count(pairs, ([flagged, needs]) => !flagged && needs)));
  setContent("needless", formatNumber(count(pairs, ([flagged, needs]) => flagged && !needs)));
  $("resume").hidden = left <= elsewhere;

  const rows = document.createDocumentFragment();
  for (const [at, page] of pages.entries()) {
    const entry = sample.entries[at];
    const name = element("span", {}, path(entry.path), `, page ${formatNumber(entry.page)}`);
    const className = isAnswered(sample, page) ? page.label.answer : "";
    const status = element("span", { className }, capitalise(statusOf(sample, page)));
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

function statusOf(sample, page) {
  if (isAnswered(sample, page)) return ANSWERS[page.label.answer];
  return page.error ? `cannot be shown: ${page.error}` : page.open_elsewhere ? "with another reviewer" : "unanswered";
}
