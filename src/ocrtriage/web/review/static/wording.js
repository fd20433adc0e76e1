import { element } from "./dom.js";

export const ANSWERS = {
  needs_ocr: "needs OCR",
  no_ocr: "needs no OCR",
  complex: "complex: may leave this machine",
};

export const formatNumber = (number) => number.toLocaleString("en");
export const counted = (number, one, many = `${one}s`) => `${formatNumber(number)} ${number === 1 ? one : many}`;
export const capitalise = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const formatDate = (seconds) =>
  new Date(seconds * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

// Control, zero-width and private-use characters would show as nothing, and hide that the text is garbled.
export const visible = (text) => text.replace(/[^\P{Cc}\n\r\t]|[\u200b\ufeff]|\p{Co}/gu, "\ufffd");

// Each name keeps its own direction, so that a right-to-left folder cannot reorder the path.
export function path(text) {
  const parts = text.split(/([/\\])/).map((part, at) => (at % 2 ? part : element("bdi", {}, part)));
  return element("span", { className: "path" }, ...parts);
}

export function nameAndFolder(text) {
  const cut = text.lastIndexOf("/");
  return [text.slice(cut + 1), text.slice(0, Math.max(cut, 0))];
}
