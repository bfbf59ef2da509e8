// The engine on this thread: its files, and the calls that wait for their turn.

import { Core } from "./core.js";
import { manifest, unpacked } from "./files.js";
import { checked } from "./request.js";

/** Let other events in. A timer would wait for some milliseconds, and much longer in a hidden tab. */
function pause() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}

/** Both forms give the same answers. A browser without relaxed SIMD refuses the faster one. */
async function compiled() {
  const relaxed = await unpacked("code-relaxed");
  return WebAssembly.compile(WebAssembly.validate(relaxed) ? relaxed : await unpacked("code-plain"));
}

export async function connect() {
  const rules = Object.keys(manifest.models);
  const [code, ...images] = await Promise.all([compiled(), ...rules.map(unpacked)]);
  let cores = new Map(); // by rule, each made when it is first asked
  let queue = Promise.resolve();

  async function answer(method, given, { onProgress, signal } = {}) {
    const check = () => {
      if (!cores) throw new Error("the engine is closed");
      signal?.throwIfAborted();
    };
    check();
    const request = checked(given);
    const { rule } = request;
    const core = cores.get(rule) ?? (await Core.start(code, manifest.models[rule], images[rules.indexOf(rule)]));
    cores?.set(rule, core);
    if (method !== "analyse") return core[method](request);
    for (const search = core.analyse(request); ; ) {
      const { done, value } = search.next();
      if (done) return value;
      onProgress?.(value());
      await pause();
      check();
    }
  }

  function ask(...call) {
    const answered = queue.then(() => answer(...call));
    queue = answered.catch(() => {});
    return answered;
  }

  return { ask, close: () => void (cores = null) };
}
