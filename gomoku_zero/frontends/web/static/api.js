// Talking to the server. A lost connection or a busy server is tried again; a refusal throws.

import { $, toast } from "./dom.js";
import { t } from "./language.js";

const RETRY_MS = 1000;

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** One line of work. Starting it again, or stopping it, abandons what it was doing. */
export class Task {
  #controller = new AbortController();

  stop() {
    this.#controller.abort();
  }

  async start(work) {
    this.stop();
    const { signal } = (this.#controller = new AbortController());
    try {
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Refusal)) throw error;
      $("#problem").textContent = t("refused", error.message);
    }
  }
}

export async function sleep(ms, signal) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal?.throwIfAborted();
}

async function persist(attempt, signal) {
  for (;;) {
    try {
      const answer = await attempt();
      signal?.throwIfAborted();
      return answer;
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof Refusal && error.status !== 503) throw error;
      toast(t(error instanceof Refusal ? "serverBusy" : "reconnecting"));
      await sleep(RETRY_MS, signal);
    }
  }
}

/** GET, or POST `body`: a Blob as it is, anything else as JSON. */
export function call(path, body, signal) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const options = body && { method: "POST", ...(body instanceof Blob ? { body } : json) };
  return persist(async () => {
    const response = await fetch(`/api/${path}`, { ...options, signal });
    const isJson = response.headers.get("Content-Type")?.includes("json");
    const answer = await (isJson ? response.json() : response.text());
    if (!response.ok) throw new Refusal(response.status, answer.detail ?? response.statusText);
    return answer;
  }, signal);
}

/** Send `request` on a WebSocket and call `onUpdate(update, reply)` until the last, returned. */
export function stream(path, request, onUpdate, signal) {
  return persist(() => converse(path, request, onUpdate, signal), signal);
}

function converse(path, request, onUpdate, signal) {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/${path}`);
    const send = (message) =>
      socket.readyState === WebSocket.OPEN
        ? socket.send(JSON.stringify(message))
        : toast(t("reconnecting"));
    const leave = () => socket.readyState === WebSocket.OPEN && socket.close();
    let last;
    signal.addEventListener("abort", leave);
    socket.onopen = () => (signal.aborted ? leave() : send(request));
    socket.onclose = () => {
      signal.removeEventListener("abort", leave);
      reject(new Error("the connection closed"));
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (signal.aborted) return;
      if (message.type === "update") onUpdate((last = message), send);
      else if (message.type === "done") resolve(last);
      else if (message.type === "refused") toast(t("refused", message.detail));
      else reject(new Refusal(message.status, message.detail));
    };
  });
}

/** The players and models on offer, and the address to give a friend. */
export const server = await call("info");

export const modelFits = (name, rule) => [null, rule].includes(server.models[name]);

/** The model called `name` if the server has it for this rule, or else the first that fits. */
export const offeredModel = (name, rule) =>
  [name, ...Object.keys(server.models)].find((each) => modelFits(each, rule));
