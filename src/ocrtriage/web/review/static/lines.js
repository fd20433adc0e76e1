// Strips of the page's picture, each beside what is extracted there.

import { $, element } from "./dom.js";
import { get } from "./server.js";
import { angle, zoomTo } from "./viewer.js";
import { counted, visible } from "./wording.js";

const LOOSE_ROWS = 8;
const STRIP_HEIGHT = 21;

let shown = null;
let reading = Promise.resolve();

const part = (section, tag) => $(section).querySelector(`:scope > ${tag}`);
const extracted = (text) => element("p", { dir: "auto" }, visible(text));
const labelled = (label, value) => element("div", { className: "labelled" }, element("span", {}, label), value);

export function show(sheet) {
  shown = sheet.drawing && sheet;
  $("lines").hidden = !shown;
  if (!shown) return;
  if (sheet.wants_comparison) compare(sheet);
  draw();
}

export function draw() {
  const { markings, lines, text_is_cut: isCut } = shown.drawing;
  $("legend").replaceChildren(...markings.map(({ colour, meaning }) => {
    const item = element("li", {}, meaning);
    item.style.setProperty("--colour", colour);
    return item;
  }));
  for (const [section, kind] of [["loose", "ink"], ["minor", "minor-ink"]]) {
    const boxes = markings.find((marking) => marking.kind === kind)?.boxes ?? [];
    const items = boxes.slice(0, LOOSE_ROWS).sort((a, b) => a[1] - b[1]).map((box) => element("li", {}, strip(box)));
    if (boxes.length > LOOSE_ROWS) items.push(element("li", { className: "more" }, "and more"));
    part(section, "ul").replaceChildren(...items);
    $(section).hidden = !items.length || (!lines.length && boxes.length > LOOSE_ROWS); // a bare scan speaks for itself
  }
  part("text", "ul").replaceChildren(...lines.map(({ text, box }) => element("li", { dir: "auto" }, strip(box), extracted(text))));
  part("text", "p").textContent = isCut ? "The rest is not shown." : lines.length ? "" : "No text can be extracted.";
  drawComparison();
}

// One page at a time, and none that the reviewer has left, since reading takes seconds.
function compare(sheet) {
  if (sheet.comparison && !sheet.comparison.error) return;
  sheet.comparison = { pending: true };
  reading = reading.then(async () => {
    const asked = sheet === shown && get(`pages/${sheet.index}/comparison`);
    sheet.comparison = asked && (await asked.catch((error) => ({ error: error.message })));
    if (sheet === shown) drawComparison();
  });
}

function drawComparison() {
  const { pending, error, doubt, differences = [] } = shown.comparison || {};
  const words = differences.flatMap((line) => line.words).filter(([, lacking]) => lacking).length;
  const found = words
    ? `The text lacks ${counted(words, "word")} that OCR reads. OCR can be wrong: go by the picture.`
    : doubt ? "" : "OCR reads no word that the text lacks. It can overlook handwriting and faint print.";
  $("compare").hidden = Boolean(shown.comparison) && !error;
  $("compared").hidden = !shown.comparison;
  $("compared").setAttribute("aria-busy", Boolean(pending));
  part("compared", "p").textContent =
    pending ? "Reading the page…"
    : error ? `OCR failed: ${error}`
    : `${found} ${doubt ? `OCR could not check this page: ${doubt}.` : ""}`;
  part("compared", "ul").replaceChildren(...differences.map(difference));
}

function difference({ words, box, extracted: text }) {
  const read = words.flatMap(([word, lacking]) => [lacking ? element("mark", {}, word) : word, " "]);
  return element(
    "li", {}, strip(box),
    labelled("Page says", element("p", { dir: "auto" }, ...read)),
    labelled("Extracts as", text.trim() ? extracted(text) : element("p", { className: "none" }, "nothing")),
  );
}

function strip(box) {
  if (!box) return "";
  const { picture } = shown;
  const [left, top, right, bottom] = box.map((edge, at) => edge * (at % 2 ? picture.naturalHeight : picture.naturalWidth));
  const margin = 2 + Math.min(right - left, bottom - top, 60) / 6;
  const sides = [right - left, bottom - top].map((side) => Math.ceil(Math.min(side + 2 * margin, 2000)));
  const [width, height] = angle() % 180 ? sides.reverse() : sides;
  const canvas = element("canvas", { width, height, title: "Show on the page", onclick: () => zoomTo(box) });
  canvas.style.width = `${width * Math.max(STRIP_HEIGHT / Math.min(width, height), 0.4)}px`;
  const pen = canvas.getContext("2d");
  pen.translate(width / 2, height / 2);
  pen.rotate((angle() * Math.PI) / 180);
  pen.drawImage(picture, -Math.round((left + right) / 2), -Math.round((top + bottom) / 2));
  return canvas;
}

$("compare").onclick = () => {
  if (!shown) return;
  compare(shown);
  drawComparison();
};
