// Keyboard shortcuts. Most press a button, so they do nothing while it is disabled.

import { $ } from "./dom.js";
import { moveFocus } from "./summary.js";
import { isZoomed, panBy } from "./viewer.js";

const answer = (name) => document.querySelector(`[data-answer=${name}]`);
const [yes, no, complex] = ["needs_ocr", "no_ocr", "complex"].map(answer);
const BUTTONS = {
  y: yes, 1: yes, n: no, 2: no, c: complex, 3: complex, u: $("undo"), backspace: $("undo"),
  arrowleft: $("previous"), pageup: $("previous"), arrowright: $("next"), pagedown: $("next"), l: $("list"),
  z: $("zoom-in"), "+": $("zoom-in"), "=": $("zoom-in"), "-": $("zoom-out"), 0: $("fit"), escape: $("fit"),
  r: $("rotate"), e: $("evidence"), o: $("compare"),
};
const PANS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const STEPS = { arrowup: -1, arrowdown: 1, home: -Infinity, end: Infinity };
const SCROLL_PIXELS = 60;

const isInList = () => $("details").hidden;

function scrollEvidence(pixels) {
  const panel = $("panel");
  panel.scrollTop = Math.max(0, Math.min(panel.scrollTop + pixels, panel.scrollHeight));
}

// What a key does that moves within a page or the list. Holding such a key repeats it.
function movement(key, event) {
  if (isInList()) return key in STEPS && (() => moveFocus(STEPS[key]));
  if (key in PANS && isZoomed()) return () => panBy(...PANS[key]);
  if (key in STEPS) return () => scrollEvidence(STEPS[key] * SCROLL_PIXELS);
  const screenful = 0.9 * $("panel").clientHeight;
  return key === " " && !event.target.closest?.("button") && (() => scrollEvidence(event.shiftKey ? -screenful : screenful));
}

function buttonFor(key, event) {
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey && $("undo");
  return key === "escape" && isInList() ? $("list") : BUTTONS[key];
}

addEventListener("keydown", (event) => {
  if (event.altKey) return;
  const key = event.key.toLowerCase();
  const move = !event.ctrlKey && !event.metaKey && movement(key, event);
  const button = buttonFor(key, event);
  if (move) move();
  else if (button && !event.repeat) button.click(); // a held key must not answer pages that nobody saw
  else if (!button && !(event.repeat && key === "enter")) return;
  event.preventDefault();
});

// A clicked button would keep the focus, and Space or Enter would then press it again.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
