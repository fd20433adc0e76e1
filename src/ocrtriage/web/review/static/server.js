// Talking to `ocrtriage review`.

const TIMEOUT_MS = 10_000;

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

const KEPT = "Saved answers are kept.";
const NOT_RESPONDING = `The review command is not responding. ${KEPT} This tab goes on as soon as it responds.`;
const RESTARTED = `The review command was started again. ${KEPT} Close this tab, and open the address that it printed.`;
// A new run on another port looks the same from here as none.
const STOPPED = `The review command has stopped. ${KEPT} You can close this tab.`
  + " Each run of “ocrtriage review” prints a new address to go on at.";

export async function call(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw new Unreachable(error.name === "TimeoutError" ? NOT_RESPONDING : STOPPED);
  });
  if (response.status === 403) throw new Unreachable(RESTARTED);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const get = async (path) => (await call(path)).json();

// One at a time, so that an older state never follows a newer one.
let queue = Promise.resolve();

function post(path, timeout) {
  const send = async () =>
    (await call(own + path, { method: "POST", signal: timeout && AbortSignal.timeout(timeout) })).json();
  queue = queue.then(send, send);
  return queue;
}

export const start = async () => (await call("start", { method: "POST" })).json();
export const visit = (index) => post(index === undefined ? "" : `/pages/${index}`, TIMEOUT_MS);
export const answer = (index, given, seen) => post(`/pages/${index}/${given}?seen=${seen ?? ""}`);
export const undo = () => post("/undo");
export const leave = () => post("/leave");
