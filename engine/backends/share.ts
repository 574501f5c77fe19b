/** Handing weights to Workers. On `wasm` and `native` all threads then read the same memory. */
import { backend, setBackend } from "../backend.ts";
import { tensor } from "../ops/create.ts";
import { data } from "../ops/read.ts";
import { viewOf } from "../primitives.ts";
import type { Shape } from "../shape.ts";
import { Storage, Tensor } from "../tensor.ts";
import type { Arithmetic } from "./arithmetic.ts";
import { type BackendName, type BackendOptions, openCpu, useBackend } from "./choose.ts";
import { CpuBackend } from "./cpu/backend.ts";
import type { Target } from "./cpu/machine.ts";

type Copy = { shape: Shape; values: Float32Array };

/** Pass this to a Worker of the same process, as `workerData` or in a message. */
export type SharedTensors = { arithmetic?: Arithmetic } & (
  | { target: Target; views: [string, ReturnType<typeof viewOf>][] }
  | { backend: BackendName; copies: [string, Copy][] }
);

/** The collector cannot see that a Worker uses these, so only their scopes may free them. */
let lent = new Set<Tensor>();

/** The tensors must stay unchanged, and their scope open, for as long as a Worker uses them. */
export async function share(tensors: Record<string, Tensor>): Promise<SharedTensors> {
  const device = backend();
  const { arithmetic } = device;
  const entries = Object.entries(tensors);
  if (device instanceof CpuBackend) {
    lent = new Set([...lent, ...Object.values(tensors)].filter((x) => !x.released));
    return {
      arithmetic,
      target: device.machine.target,
      views: entries.map(([name, x]) => [name, viewOf(x)]),
    };
  }
  const copies = entries.map(
    async ([name, x]): Promise<[string, Copy]> => [name, { shape: x.shape, values: await data(x) }],
  );
  return { arithmetic, backend: device.name as BackendName, copies: await Promise.all(copies) };
}

/** Switches this thread to the back end and arithmetic that the tensors came from, and gives them. */
export async function attach(
  shared: SharedTensors,
  options: BackendOptions = {},
): Promise<Record<string, Tensor>> {
  const chosen = { ...options, arithmetic: options.arithmetic ?? shared.arithmetic };
  if ("copies" in shared) {
    await useBackend(shared.backend, chosen);
    return Object.fromEntries(shared.copies.map(([name, x]) => [name, tensor(x.values, x.shape)]));
  }
  const device = openCpu(shared.target, chosen);
  setBackend(device);
  return Object.fromEntries(
    shared.views.map(([name, { buffer, shape, stride, offset }]) => [
      name,
      new Tensor(new Storage(device, buffer), shape, stride, offset),
    ]),
  );
}
