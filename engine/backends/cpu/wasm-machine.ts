/** Kernels as WebAssembly modules over one shared memory, which holds 4 GiB at most. */
import type { Machine, Span } from "./machine.ts";
import { emitWasm, WASM_MAX_PAGES } from "./wasm.ts";

const PAGE = 65536;
const LEAST_CLAIM = 256 * PAGE;

export function wasmMachine(
  memory = new WebAssembly.Memory({ initial: 1, maximum: WASM_MAX_PAGES, shared: true }),
): Machine {
  // Growing is atomic and tells where the new pages start, so threads need no lock to claim.
  function grow(bytes: number): Span {
    const pages = Math.ceil(bytes / PAGE);
    try {
      return { address: memory.grow(pages) * PAGE, bytes: pages * PAGE };
    } catch (cause) {
      throw new RangeError(`No room for ${bytes} more bytes: wasm holds 4 GiB at most`, { cause });
    }
  }

  // A kernel's number is the address of its module, length first, for other threads to compile.
  const compiled = new Map<number, (argumentsAddress: number) => void>();
  function compile(kernel: number): (argumentsAddress: number) => void {
    const [length] = new Uint32Array(memory.buffer, kernel, 1);
    const module = new WebAssembly.Module(
      new Uint8Array(memory.buffer, kernel + 4, length).slice(),
    );
    return new WebAssembly.Instance(module, { host: { memory } }).exports.run as () => void;
  }

  return {
    target: { name: "wasm", memory },
    description: "WebAssembly SIMD",
    lanes: 4,
    tile: { rows: 2, vectors: 4, unroll: 4 },
    interleave: 2,
    claim: (bytes) => grow(Math.max(bytes, LEAST_CLAIM)),
    floats: (address, count) => new Float32Array(memory.buffer, address, count),
    install(instructions) {
      const code = emitWasm(instructions);
      const { address } = grow(4 + code.length);
      new Uint32Array(memory.buffer, address, 1)[0] = code.length;
      new Uint8Array(memory.buffer, address + 4).set(code);
      return address;
    },
    run: (kernel, argumentsAddress) =>
      compiled.getOrInsertComputed(kernel, compile)(argumentsAddress),
    close: () => {}, // The memory goes when the last thread drops it.
  };
}
