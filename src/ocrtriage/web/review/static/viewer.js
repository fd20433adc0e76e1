// The page's picture: zoom, pan and rotation. Positions on the page are in points.

import { $ } from "./dom.js";
import { call } from "./server.js";

const STEP = 2;
const MARGIN = 12;
const MAX_PIXELS_PER_POINT = 24;
const MAX_PIXELS = 6000;
const DEBOUNCE_MS = 80;
const DRAG_PIXELS = 4;
const stage = $("stage");

let page = null; // its index, size and picture
let view = { zoom: 1, angle: 0, x: 0, y: 0 }; // x and y are the point in the middle of the stage
let pointer = null;
let debounce;
let sharpening = Promise.resolve();

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const set = (node, attributes) => Object.entries(attributes).forEach((pair) => node.setAttribute(...pair));
const bounds = () => stage.getBoundingClientRect();
const middle = () => ({ x: bounds().width / 2, y: bounds().height / 2 });
const onPage = (point) => matrix().inverse().transformPoint(point);
const onStage = (event) => ({ x: event.clientX - bounds().left, y: event.clientY - bounds().top });
const maxZoom = () => Math.max(16, STEP ** Math.ceil(Math.log2(MAX_PIXELS_PER_POINT / fitted())));

export const isZoomed = () => Boolean(page) && view.zoom > 1;
export const angle = () => view.angle;

function fitted() {
  const [across, down] = view.angle % 180 ? [page.height, page.width] : [page.width, page.height];
  const { width, height } = bounds();
  return Math.max(Math.min((width - 2 * MARGIN) / across, (height - 2 * MARGIN) / down), 0.001);
}

function matrix() {
  const { x, y } = middle();
  return new DOMMatrix().translate(x, y).scale(fitted() * view.zoom).rotate(view.angle).translate(-view.x, -view.y);
}

export function show({ index, picture, size: [width, height] = [], markings }) {
  page = picture && { index, width, height, picture };
  view = { zoom: 1, angle: 0 };
  stage.toggleAttribute("hidden", !page);
  $("tools").hidden = !page;
  setSharp(null);
  if (!page) return;
  const size = { width, height };
  set($("picture"), { href: picture.src, ...size });
  set($("edge"), size);
  $("marks").replaceChildren(...markings.map(markingPath));
  update();
}

function markingPath({ kind, boxes, colour }) {
  const inPoints = (box) => box.map((edge, at) => edge * (at % 2 ? page.height : page.width));
  const gap = Math.max(page.width, page.height) / 800;
  const around = ([left, top, right, bottom]) => `M${left - gap} ${top - gap}H${right + gap}V${bottom + gap}H${left - gap}Z`;
  const shape = document.createElementNS(stage.namespaceURI, "path");
  set(shape, { class: kind, color: colour, d: boxes.map(inPoints).map(around).join("") });
  return shape;
}

function update() {
  if (!page) return;
  view.x = isZoomed() ? clamp(view.x, 0, page.width) : page.width / 2;
  view.y = isZoomed() ? clamp(view.y, 0, page.height) : page.height / 2;
  $("paper").setAttribute("transform", matrix());
  stage.classList.toggle("zoomed", isZoomed());
  $("fit").textContent = `${Number(view.zoom.toFixed(1))}×`;
  $("hint").textContent = isZoomed() ? "Arrows or a drag pan. 0 shows the whole page." : "Z, a click or the wheel zooms.";
  $("zoom-out").disabled = !isZoomed();
  $("zoom-in").disabled = view.zoom >= maxZoom();
  clearTimeout(debounce);
  const timer = (debounce = setTimeout(() => {
    // One request at a time. If it fails, the coarser picture stays.
    sharpening = sharpening.then(() => timer === debounce && sharpen()).catch(() => {});
  }, DEBOUNCE_MS));
}

// Fetch the visible part of the page at the screen's resolution.
async function sharpen() {
  const drawn = page;
  const scale = fitted() * view.zoom * devicePixelRatio;
  if (scale * page.width <= page.picture.naturalWidth) return setSharp(null);
  const corners = [{ x: 0, y: 0 }, { x: bounds().width, y: bounds().height }].map(onPage);
  const span = (axis, side) => corners.map((corner) => clamp(corner[axis] / side, 0, 1)).sort((a, b) => a - b);
  const [[left, right], [top, bottom]] = [span("x", page.width), span("y", page.height)];
  const [width, height] = [(right - left) * page.width, (bottom - top) * page.height];
  const pixels = (points) => clamp(Math.round(points * scale), 1, MAX_PIXELS);
  const query = new URLSearchParams({ left, top, right, bottom, width: pixels(width), height: pixels(height) });
  const blob = await (await call(`pages/${page.index}/view?${query}`)).blob();
  if (drawn !== page) return;
  setSharp({ href: URL.createObjectURL(blob), x: left * page.width, y: top * page.height, width, height });
}

function setSharp(attributes) {
  URL.revokeObjectURL($("sharp").getAttribute("href"));
  if (attributes) set($("sharp"), attributes);
  else $("sharp").removeAttribute("href");
}

// The point stays where it is on the screen.
function zoom(factor, point = pointer ?? middle()) {
  if (!page) return;
  const before = onPage(point);
  view.zoom = clamp(view.zoom * factor, 1, maxZoom());
  const after = onPage(point);
  move(before.x - after.x, before.y - after.y);
}

function move(across, down) {
  view.x += across;
  view.y += down;
  update();
}

function pan(across, down) {
  const [from, to] = [{ x: 0, y: 0 }, { x: across, y: down }].map(onPage);
  move(to.x - from.x, to.y - from.y);
}

export const panBy = (across, down) => pan((across * bounds().width) / 4, (down * bounds().height) / 4);

export function zoomTo([left, top, right, bottom]) {
  const sides = [(right - left) * page.width, (bottom - top) * page.height];
  const [across, down] = view.angle % 180 ? sides.reverse() : sides;
  const scale = Math.min((0.9 * bounds().width) / across, bounds().height / 8 / down);
  view.zoom = clamp(scale / fitted(), 1.1, maxZoom());
  view.x = ((left + right) / 2) * page.width;
  view.y = ((top + bottom) / 2) * page.height;
  update();
}

export function rotate() {
  view.angle = (view.angle + 90) % 360;
  update();
}

const touches = new Map();
let dragged = 0;

stage.onpointerdown = (event) => {
  if (event.button) return;
  stage.setPointerCapture(event.pointerId);
  touches.set(event.pointerId, onStage(event));
  dragged = touches.size > 1 ? Infinity : 0;
};

stage.onpointermove = (event) => {
  const [from, to] = [touches.get(event.pointerId), (pointer = onStage(event))];
  if (!from || !page) return;
  const [, other] = [...touches].find(([id]) => id !== event.pointerId) ?? [];
  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  if (other) zoom(distance(to, other) / (distance(from, other) || 1), other);
  else pan(from.x - to.x, from.y - to.y);
  dragged += distance(from, to);
  touches.set(event.pointerId, to);
};

stage.onpointerup = (event) => {
  const isClick = touches.delete(event.pointerId) && dragged < DRAG_PIXELS;
  if (isClick) zoom(event.shiftKey ? 1 / STEP : STEP, onStage(event));
};

stage.onpointercancel = (event) => touches.delete(event.pointerId);
stage.onpointerleave = () => (pointer = null);
stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(STEP ** clamp(-event.deltaY / (event.ctrlKey ? 50 : 200), -1, 1), onStage(event));
}, { passive: false });

$("zoom-in").onclick = () => zoom(STEP);
$("zoom-out").onclick = () => zoom(1 / STEP);
$("fit").onclick = () => zoom(0);
$("evidence").onclick = () => $("evidence").setAttribute("aria-pressed", !$("marks").toggleAttribute("hidden"));
new ResizeObserver(update).observe($("viewer"));
