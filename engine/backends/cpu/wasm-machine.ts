/** Kernels as WebAssembly modules over one shared memory, which holds 4 GiB at most. */
import { type Access, type Machine, MODEST_CACHES, type Span } from "./machine.ts";
import { emitWasm, WASM_MAX_PAGES } from "./wasm.ts";
import { relaxedFuses } from "./wasm-mul-add.ts";

const PAGE = 65536;
const LEAST_CLAIM = 256 * PAGE;

function connect(memory: WebAssembly.Memory): Access {
  const compiled = new Map<number, (argumentsAddress: number) => void>();
  return {
    floats: (address, count) => new Float32Array(memory.buffer, address, count),
    // A kernel's number is the address of its module, length first, for each thread to compile.
    run(kernel, argumentsAddress) {
      let run = compiled.get(kernel);
      if (!run) {
        memory.grow(0); // Under V8, this thread may not have heard yet that another grew it.
        const [length] = new Uint32Array(memory.buffer, kernel, 1);
        const code = new Uint8Array(memory.buffer, kernel + 4, length).slice();
        const instance = new WebAssembly.Instance(new WebAssembly.Module(code), {
          host: { memory },
        });
        run = instance.exports.run as () => void;
        compiled.set(kernel, run);
      }
      run(argumentsAddress);
    },
  };
}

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

  return {
    ...connect(memory),
    target: { name: "wasm", memory },
    remote: { connect: String(connect), link: memory },
    description: "WebAssembly SIMD",
    lanes: 4,
    tile: { rows: 2, vectors: 4, unroll: 8 },
    fusedUnroll: relaxedFuses() ? undefined : 2,
    interleave: 2,
    cacheBytes: MODEST_CACHES,
    claim: (bytes) => grow(Math.max(bytes, LEAST_CLAIM)),
    install(instructions) {
      const code = emitWasm(instructions, relaxedFuses());
      const { address } = grow(4 + code.length);
      new Uint32Array(memory.buffer, address, 1)[0] = code.length;
      new Uint8Array(memory.buffer, address + 4).set(code);
      return address;
    },
    close: () => {}, // The memory goes when the last thread drops it.
  };
}
