// Talking to `ocrtriage review`.

const PATIENCE_MS = 10_000;

export class Unreachable extends Error {}

// The name outlasts a reload. It is stored only while the page is away, or a duplicated tab would share it.
const reviewer = sessionStorage.getItem("reviewer") ?? crypto.randomUUID();
const own = `reviewers/${reviewer}`;
const unstore = () => sessionStorage.removeItem("reviewer");
unstore();
addEventListener("pageshow", unstore);
addEventListener("pagehide", () => {
  sessionStorage.setItem("reviewer", reviewer);
  navigator.sendBeacon(`${own}/leave`);
});

export async function call(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw new Unreachable(`The review command ${error.name === "TimeoutError" ? "is not responding" : "has stopped"}.`);
  });
  if (response.status === 403) throw new Unreachable("The review command was started again, at a new address.");
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const get = async (path) => (await call(path)).json();

// One at a time, so that an older state never follows a newer one.
let queue = Promise.resolve();

function post(path, patience) {
  const send = async () =>
    (await call(own + path, { method: "POST", signal: patience && AbortSignal.timeout(patience) })).json();
  queue = queue.then(send, send);
  return queue;
}

export const start = async () => (await call("start", { method: "POST" })).json();
export const visit = (index) => post(index === undefined ? "" : `/pages/${index}`, PATIENCE_MS);
export const answer = (index, given, seen) => post(`/pages/${index}/${given}?seen=${seen ?? ""}`);
export const undo = () => post("/undo");
