// Strips of the page's picture, each beside what is extracted there.

import { $, element } from "./dom.js";
import { get } from "./server.js";
import { angle, zoomTo } from "./viewer.js";
import { counted, visible } from "./wording.js";

const STRIP_HEIGHT = 21;
const HIGHLIGHT = "#ffe2a8";
const OCR_LIMITS = "overlooks signs, short words, handwriting and faint print, so go by the pictures.";

let shown = null;
let reading = Promise.resolve();

const part = (section, tag) => $(section).querySelector(`:scope > ${tag}`);
const marked = (words) => element("p", { dir: "auto" }, ...words.flatMap(([word, isMarked], at) =>
  [at ? " " : "", isMarked ? element("mark", {}, visible(word)) : visible(word)]));
const extractsAs = (text) =>
  labelled("Extracts as", text.trim() ? marked([[text]]) : element("p", { className: "none" }, "nothing"));
const labelled = (label, value) => element("div", { className: "labelled" }, element("span", {}, label), value);

export function show(details) {
  shown = details.picture && details;
  $("lines").hidden = !shown;
  if (!shown) return;
  if (details.compares_at_once) compare(details);
  draw();
}

export function draw() {
  const { markings, failed_lines: failed, other_lines: others, text_is_cut: isCut } = shown;
  const hasText = [...failed, ...others].some((line) => line.words.length);
  $("legend").replaceChildren(...markings.map(({ colour, meaning }) => {
    const item = element("li", {}, meaning);
    item.style.setProperty("--colour", colour);
    return item;
  }));
  part("failed", "ul").replaceChildren(...failed.map(textLine));
  $("failed").hidden = !failed.length;
  for (const [section, { rows, has_more: hasMore }] of [["loose", shown.ink], ["unmatched", shown.unmatched_ink], ["minor", shown.minor_ink]]) {
    const items = rows.map(({ box, extracted }) => element("li", {}, strip(box), hasText ? extractsAs(extracted) : ""));
    if (hasMore) items.push(element("li", { className: "more" }, "and more"));
    part(section, "ul").replaceChildren(...items);
    $(section).hidden = !items.length || (!hasText && hasMore); // a bare scan needs no excerpts
  }
  part("text", "h3").textContent = `${failed.length ? "The other lines" : "The page’s lines"}, each above what it extracts as`;
  part("text", "h3").hidden = !others.length;
  part("text", "ul").replaceChildren(...others.map(textLine));
  part("text", "p").textContent = isCut ? "The rest is not shown." : hasText ? "" : "No text can be extracted from this page.";
  drawComparison();
}

function textLine({ words, box, wrong_words: wrongWords }) {
  const text = words.length ? marked(words) : element("p", { className: "note" }, "Extracts as nothing");
  return element("li", { dir: "auto" }, strip(box, wrongWords), text);
}

// One page at a time, and none that the reviewer has left, since reading takes seconds.
function compare(details) {
  if (details.comparison && !details.comparison.error) return;
  details.comparison = { pending: true };
  reading = reading.then(async () => {
    const asked = details === shown && get(`pages/${details.index}/comparison`);
    details.comparison = asked && (await asked.catch((error) => ({ error: error.message })));
    if (details === shown) drawComparison();
  });
}

function drawComparison() {
  const { pending, error, doubt, differences = [] } = shown.comparison || {};
  const words = differences.flatMap((line) => line.words).filter(([, lacking]) => lacking).length;
  const found = words
    ? `OCR finds ${counted(words, "word")} that ${words === 1 ? "differs" : "differ"}. It can misread, and ${OCR_LIMITS}`
    : doubt ? ""
    : shown.flagged || shown.audit ? `OCR adds nothing to the evidence above. That does not clear the page: OCR ${OCR_LIMITS}`
    : `OCR finds no difference. It ${OCR_LIMITS}`;
  $("compare").hidden = Boolean(shown.comparison) && !error;
  $("compared").hidden = !shown.comparison;
  $("compared").setAttribute("aria-busy", Boolean(pending));
  part("compared", "p").textContent =
    pending ? "Reading the page…"
    : error ? `OCR failed: ${error}`
    : `${found} ${doubt ? `OCR could not check this page: ${doubt}.` : ""}`;
  part("compared", "ul").replaceChildren(...differences.map(difference));
}

function difference({ words, box, extracted }) {
  return element("li", {}, strip(box), labelled("OCR reads", marked(words)), extractsAs(extracted));
}

function strip(box, highlights = []) {
  if (!box) return "";
  const { picture } = shown;
  const inPixels = (edges) => edges.map((edge, at) => edge * (at % 2 ? picture.naturalHeight : picture.naturalWidth));
  const [left, top, right, bottom] = inPixels(box);
  const margin = 2 + Math.min(right - left, bottom - top, 60) / 6;
  const sides = [right - left, bottom - top].map((side) => Math.ceil(Math.min(side + 2 * margin, 2000)));
  const [width, height] = angle() % 180 ? sides.reverse() : sides;
  const canvas = element("canvas", { width, height, title: "Show on the page", onclick: () => zoomTo(box) });
  canvas.style.width = `${width * Math.max(STRIP_HEIGHT / Math.min(width, height), 0.4)}px`;
  const pen = canvas.getContext("2d");
  pen.translate(width / 2, height / 2);
  pen.rotate((angle() * Math.PI) / 180);
  pen.translate(-Math.round((left + right) / 2), -Math.round((top + bottom) / 2));
  pen.drawImage(picture, 0, 0);
  Object.assign(pen, { globalCompositeOperation: "darken", fillStyle: HIGHLIGHT });
  for (const [x0, y0, x1, y1] of highlights.map(inPixels)) pen.fillRect(x0 - 2, y0 - 2, x1 - x0 + 4, y1 - y0 + 4);
  return canvas;
}

$("compare").onclick = () => {
  if (!shown) return;
  compare(shown);
  drawComparison();
};
