// Loading and showing one page.

import { $, element, say } from "./dom.js";
import * as lines from "./lines.js";
import { get } from "./server.js";
import * as viewer from "./viewer.js";
import { capital, figure, nameAndFolder, path } from "./wording.js";

const KEPT = 8;
const sheets = new Map();

export function load(index) {
  const loading = sheets.get(index) ?? fetched(index).catch((error) => {
    sheets.delete(index);
    return { index, error: error.message };
  });
  sheets.delete(index);
  sheets.set(index, loading);
  if (sheets.size > KEPT) sheets.delete(sheets.keys().next().value);
  return loading;
}

export const forget = (index) => sheets.delete(index);

async function fetched(index) {
  const sheet = await get(`pages/${index}`);
  const picture = element("img", { src: `data:image/jpeg;base64,${sheet.image}` });
  await picture.decode();
  return { ...sheet, index, picture };
}

export function show(entry, sheet) {
  const { flagged, reason = "", confidence, facts = [], audit, error } = sheet;
  const [name, folder] = nameAndFolder(entry.path);
  say("name", path(name));
  say("where", `Page ${figure(entry.page)} of ${figure(entry.page_count)}`, folder && " · ", folder && path(folder));
  $("verdict").hidden = Boolean(error);
  $("verdict").className = flagged ? "flagged" : "clear";
  say("call", flagged ? "The detector says: needs OCR" : "The detector says: needs no OCR");
  say("sureness", confidence >= 0.9 ? "sure" : confidence >= 0.7 ? "fairly sure" : "unsure");
  say("reason", capital(reason));
  say("facts", ...facts.map((fact) => element("li", {}, capital(fact))));
  say("audit", audit);
  say("no-picture", error && `This page cannot be shown: ${error.replace(/\.$/, "")}. It takes no answer. Press → to go on.`);
  viewer.show(sheet);
  lines.show(sheet);
  $("panel").scrollTo(0, 0);
}

$("rotate").onclick = () => {
  if ($("tools").hidden) return;
  viewer.rotate();
  lines.draw();
};
