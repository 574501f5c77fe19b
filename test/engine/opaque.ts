// A back end that behaves like a GPU: its buffers show nothing, its work happens only when a
// result is read, and fresh or freed memory is full of NaNs. `await useBackend(opaque())`.
import { CpuBackend } from "../../engine/backends/cpu/backend.ts";
import { nativeWidths } from "../../engine/backends/cpu/native-machine.ts";

export function opaque({ fusesAttention = true } = {}) {
  const [lanes] = nativeWidths();
  const inner = new CpuBackend(lanes ? { name: "native", lanes } : { name: "wasm" });
  const real = new WeakMap();
  const queue = [];
  const open = (arg) => {
    if (Array.isArray(arg)) return arg.map(open);
    return arg?.buffer ? { ...arg, buffer: real.get(arg.buffer).buffer } : arg;
  };
  const openAll = (views) =>
    Object.fromEntries(Object.entries(views).map(([name, view]) => [name, open(view)]));
  const deferred =
    (method) =>
    (...args) =>
      queue.push(() => inner[method](...args.map(open)));

  const backend = {
    name: "opaque",
    description: "deferred work on opaque buffers",
    liveBuffers: 0,
    reads: 0,
    allocate(size) {
      const handle = Object.freeze({});
      backend.liveBuffers++;
      queue.push(() => {
        real.set(handle, { buffer: inner.allocate(size) });
        inner.write(real.get(handle).buffer, new Float32Array(size).fill(NaN));
      });
      return handle;
    },
    free(handle) {
      backend.liveBuffers--;
      queue.push(() => {
        inner.free(real.get(handle).buffer);
        real.delete(handle);
      });
    },
    write(handle, values) {
      const copy = values.slice();
      queue.push(() => inner.write(real.get(handle).buffer, copy));
    },
    async read(handle, offset, size) {
      backend.reads++;
      const { promise, resolve } = Promise.withResolvers();
      queue.push(() => resolve(inner.read(real.get(handle).buffer, offset, size)));
      await new Promise(setImmediate);
      const errors = queue.splice(0).flatMap((work) => {
        try {
          work();
          return [];
        } catch (error) {
          return [error];
        }
      });
      if (errors.length > 0) throw errors[0];
      return promise;
    },
    map: deferred("map"),
    reduce: deferred("reduce"),
    matmul: deferred("matmul"),
    gather: deferred("gather"),
    scatterAdd: deferred("scatterAdd"),
    attention: fusesAttention
      ? {
          suits: inner.attention.suits,
          forward: (views, rule) => queue.push(() => inner.attention.forward(openAll(views), rule)),
          backward: (views, rule) =>
            queue.push(() => inner.attention.backward(openAll(views), rule)),
        }
      : undefined,
  };
  return backend;
}
