/** These tests need a WebGPU adapter; a software one will do. */
import { afterAll, afterEach, beforeEach, mock, spyOn } from "bun:test";
import { closeGpu, openGpu } from "../../engine/backends/gpu/open.ts";
import { scope, useBackend } from "../../engine/mod.ts";
import { needs } from "../support/mod.ts";

export const HAS_ADAPTER = await useBackend("gpu").then(
  () => true,
  (error) => (error.message.includes("found no WebGPU adapter") ? false : Promise.reject(error)),
);
await useBackend("auto");

export const testWithGpu = needs(HAS_ADAPTER, "a WebGPU adapter");

/** Starts each test of a file on the GPU, and leaves other files a CPU back end. */
export function onGpu() {
  beforeEach(() => HAS_ADAPTER && useBackend("gpu"));
  afterEach(() => mock.restore());
  afterAll(() => useBackend("auto"));
}

export const currentDevice = async () => (await openGpu()).device;

/** A device with nothing compiled, nothing pooled and no failure behind it. */
export async function freshDevice() {
  closeGpu();
  await useBackend("gpu");
  return currentDevice();
}

/** Gives a function for the bytes of the buffers made from now on and not yet destroyed. */
export function watchMemory(device) {
  const made = spyOn(device, "createBuffer");
  const destroyed = spyOn(GPUBuffer.prototype, "destroy");
  return () => {
    const gone = new Set(destroyed.mock.contexts);
    return made.mock.results.reduce(
      (sum, { value }) => sum + (gone.has(value) ? 0 : value.size),
      0,
    );
  };
}

/** What `compute` gives on the CPU, and then on the GPU. */
export async function onBoth(compute) {
  const results = [];
  for (const name of ["auto", "gpu"]) {
    await useBackend(name);
    using _ = scope();
    results.push(await compute());
  }
  return results;
}
