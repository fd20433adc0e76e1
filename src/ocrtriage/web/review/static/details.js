// Loading and showing one page.

import { $, element, setContent } from "./dom.js";
import * as lines from "./lines.js";
import { get } from "./server.js";
import * as viewer from "./viewer.js";
import { capitalise, formatNumber, nameAndFolder, path } from "./wording.js";

const CACHED_PAGES = 8;
const cache = new Map();

export function load(index) {
  const loading = cache.get(index) ?? fetchDetails(index).catch((error) => {
    cache.delete(index);
    return { index, error: error.message };
  });
  cache.delete(index);
  cache.set(index, loading);
  if (cache.size > CACHED_PAGES) cache.delete(cache.keys().next().value);
  return loading;
}

export const forget = (index) => cache.delete(index);

async function fetchDetails(index) {
  const details = await get(`pages/${index}`);
  const picture = element("img", { src: `data:image/jpeg;base64,${details.image}` });
  await picture.decode();
  return { ...details, index, picture };
}

export function show(entry, details) {
  const { flagged, reason = "", confidence, facts = [], audit, error } = details;
  const [name, folder] = nameAndFolder(entry.path);
  setContent("name", path(name));
  setContent("where", `Page ${formatNumber(entry.page)} of ${formatNumber(entry.page_count)}`, folder && " · ", folder && path(folder));
  $("verdict").hidden = Boolean(error);
  $("verdict").className = flagged ? "flagged" : "clear";
  setContent("decision", flagged ? "The detector says: needs OCR" : "The detector says: needs no OCR");
  setContent("confidence", confidence >= 0.9 ? "sure" : confidence >= 0.7 ? "fairly sure" : "unsure");
  setContent("reason", capitalise(reason));
  setContent("facts", ...facts.map((fact) => element("li", {}, capitalise(fact))));
  setContent("audit", audit);
  setContent("no-picture", error && `This page cannot be shown: ${error.replace(/\.$/, "")}. It takes no answer. Press → to go on.`);
  viewer.show(details);
  lines.show(details);
  $("panel").scrollTo(0, 0);
}

$("rotate").onclick = () => {
  if ($("tools").hidden) return;
  viewer.rotate();
  lines.draw();
};
