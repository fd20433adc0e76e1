// Each key presses a button, so it does nothing while that is disabled.

import { $ } from "./dom.js";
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

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const chord = event.ctrlKey || event.metaKey;
  const button = chord ? key === "z" && !event.shiftKey && $("undo") : BUTTONS[key];
  if (event.altKey) return;
  if (!chord && key in PANS && isZoomed() && !$("sheet").hidden) panBy(...PANS[key]);
  else if (button && !event.repeat) button.click(); // a held key must not answer pages that nobody saw
  else if (!button && !(event.repeat && key === "enter")) return;
  event.preventDefault();
});

// A clicked button would keep the focus, and Space or Enter would then press it again.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
