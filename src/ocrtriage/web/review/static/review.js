// Whatever comes from a file is set with textContent, so it stays text.

const AHEAD = 3;
const $ = (id) => document.getElementById(id);
const answerButtons = [...document.querySelectorAll("[data-answer]")];
const sheets = new Map();

let state = { places: [], undoable: null };
let position = 0; // one past the last page is the summary
let shown = null; // the sheet on the screen: only that may be answered
let saving = false;

async function call(path, method = "GET") {
  const response = await fetch(path, { method }).catch(() => {
    throw new Error("ocrtriage review is no longer running.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function load(index) {
  if (!sheets.has(index)) {
    sheets.set(index, call(`pages/${index}`).catch((error) => {
      sheets.delete(index);
      return { error: error.message };
    }));
  }
  return sheets.get(index);
}

function unansweredAfter(index) {
  return state.places.flatMap((place, at) => (at > index && !place.done ? [at] : []));
}

async function prepareAfter(index) {
  const coming = unansweredAfter(index).slice(0, AHEAD);
  for (const kept of sheets.keys()) {
    if (Math.abs(kept - index) > AHEAD && !coming.includes(kept)) sheets.delete(kept);
  }
  for (const next of coming) await load(next);
}

async function go(index) {
  position = Math.max(0, Math.min(index, state.places.length));
  const target = position;
  shown = null;
  drawControls();
  if (atEnd()) return;
  const sheet = await load(target);
  if (target !== position) return;
  shown = sheet;
  drawSheet();
  drawControls();
  prepareAfter(target);
}

async function save(path, whereNext) {
  saving = true;
  drawControls();
  try {
    state = await call(path, "POST");
    warn("");
    go(whereNext());
  } catch (error) {
    warn(`That was not saved. ${error.message}`);
  }
  saving = false;
  drawControls();
}

function answer(value) {
  const index = position;
  save(`pages/${index}/${value}`, () => unansweredAfter(index)[0] ?? state.places.length);
}

function undo() {
  const index = state.undoable;
  save("undo", () => index);
}

const atEnd = () => position === state.places.length;
const firstUnanswered = () => unansweredAfter(-1)[0] ?? state.places.length;
const pressed = (id) => $(id).getAttribute("aria-pressed") === "true";
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function warn(message) {
  $("alert").textContent = message;
  $("alert").hidden = !message;
}

function item(text, colour) {
  const element = document.createElement("li");
  element.textContent = text;
  if (colour) element.style.setProperty("--colour", colour);
  return element;
}

function drawControls() {
  const total = state.places.length;
  const done = state.places.filter((place) => place.done);
  document.body.setAttribute("aria-busy", saving || !(shown || atEnd()));
  Object.assign($("bar"), { max: total, value: done.length });
  $("progress").textContent = `${done.length} of ${total} answered`;
  $("position").textContent = atEnd() ? "End" : `No. ${position + 1}`;
  $("previous").disabled = saving || position === 0;
  $("next").disabled = saving || atEnd();
  $("undo").disabled = saving || state.undoable === null;
  for (const button of answerButtons) {
    button.disabled = saving || !shown?.pictures;
    button.setAttribute("aria-pressed", state.places[position]?.answer === button.dataset.answer);
  }
  $("sheet").hidden = atEnd();
  $("end").hidden = !atEnd();

  const differing = done.filter((place) => place.flagged === (place.answer === "no_ocr"));
  const left = total - done.length;
  $("end-title").textContent = left ? `${left} of ${total} left unanswered` : "Every page is answered";
  $("agreed").textContent = done.length - differing.length;
  $("missed").textContent = differing.filter((place) => !place.flagged).length;
  $("needless").textContent = differing.filter((place) => place.flagged).length;
  $("resume").hidden = !left;
}

function drawSheet() {
  const { path = "", page, page_count: pages, reason = "", confidence, facts = [], audit, pictures } = shown;
  const cut = Math.max(path.lastIndexOf("/"), 0);
  const flagged = state.places[position].flagged;
  $("name").textContent = path.slice(cut ? cut + 1 : 0);
  $("where").textContent = page ? `Page ${page} of ${pages}${cut ? ` · ${path.slice(0, cut)}` : ""}` : "";
  $("verdict").hidden = !page;
  $("verdict").className = flagged ? "flagged" : "skipped";
  $("call").textContent = flagged ? "Flagged for OCR" : "Skipped";
  $("sureness").textContent = confidence >= 0.9 ? "sure" : confidence >= 0.7 ? "fairly sure" : "unsure";
  $("reason").textContent = capital(reason);
  $("facts").replaceChildren(...facts.map((fact) => item(capital(fact))));
  $("audit").textContent = audit;
  $("audit").hidden = !audit;

  // Control and private-use characters would show as nothing, and hide that the text is garbled.
  const text = (pictures?.text ?? "").replace(/[^\P{Cc}\n\t]|\p{Co}/gu, "\ufffd").trim();
  $("text").textContent = text + (pictures?.text_is_cut ? "\n\n[The rest is not shown.]" : "");
  $("text").className = pictures && !text ? "none" : "";
  $("text").scrollTo(0, 0);
  $("legend").replaceChildren(...Object.entries(pictures?.legend ?? {}).map(([hue, says]) => item(says, hue)));
  $("no-picture").textContent = pictures ? "" : `This page cannot be shown: ${shown.error}`;
  $("no-picture").hidden = Boolean(pictures);
  drawPicture();
  $("stage").scrollTo(0, 0);
  window.scrollTo(0, 0);
}

function drawPicture() {
  const pictures = shown?.pictures;
  $("picture").hidden = !pictures;
  if (pictures) $("picture").src = `data:image/jpeg;base64,${pictures[pressed("evidence") ? "marked" : "plain"]}`;
  $("stage").classList.toggle("zoomed", pressed("zoom"));
}

function toggle(id) {
  $(id).setAttribute("aria-pressed", !pressed(id));
  if (shown) drawPicture();
}

for (const button of answerButtons) button.onclick = () => answer(button.dataset.answer);
$("undo").onclick = undo;
$("previous").onclick = () => go(position - 1);
$("next").onclick = () => go(position + 1);
$("resume").onclick = () => go(firstUnanswered());
$("evidence").onclick = () => toggle("evidence");
$("zoom").onclick = $("picture").onclick = () => toggle("zoom");

const [yes, no, complex] = answerButtons;
const KEYS = {
  y: yes, 1: yes, n: no, 2: no, c: complex, 3: complex, u: $("undo"), backspace: $("undo"),
  arrowleft: $("previous"), arrowright: $("next"), e: $("evidence"), z: $("zoom"),
};

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const chord = event.ctrlKey || event.metaKey;
  const button = event.altKey ? null : chord ? key === "z" && $("undo") : KEYS[key];
  if (!button) return;
  event.preventDefault();
  if (!event.repeat) button.click(); // a held key must not answer pages that nobody saw
});

try {
  state = await call("state");
  go(firstUnanswered());
} catch (error) {
  warn(error.message);
}
