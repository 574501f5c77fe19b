/**
 * Threads under Bun, Node and browsers. The system's modules are asked for and never imported, so
 * that this file loads everywhere and a bundler finds nothing to resolve.
 */

const system = typeof globalThis.process?.getBuiltinModule === "function" ? process : undefined;

/** A page has shared memory only if it is served with the headers for cross-origin isolation. */
export const HAS_THREADS: boolean =
  typeof SharedArrayBuffer === "function" && (system !== undefined || typeof Worker === "function");

export function coreCount(): number {
  const cores = system?.getBuiltinModule("node:os").availableParallelism();
  return cores ?? globalThis.navigator?.hardwareConcurrency ?? 1;
}

/** Calls the function whose text is `source` on a new thread. A file would be lost in a bundle. */
export function startThread(source: string, argument: object): void {
  if (system) {
    const { Worker } = system.getBuiltinModule("node:worker_threads");
    const script = `(${source})(process.getBuiltinModule("node:worker_threads").workerData)`;
    new Worker(script, { eval: true, workerData: argument }).unref();
  } else {
    const script = `onmessage = ({ data }) => { (${source})(data); close(); }`;
    const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    new Worker(url).postMessage(argument);
  }
}
