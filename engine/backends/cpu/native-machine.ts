/** Kernels as x86-64 machine code in pages from `mmap`, called through `bun:ffi`. */
import { CFunction, dlopen, type Pointer, toArrayBuffer } from "bun:ffi";
import { readFileSync } from "node:fs";
import type { Machine, Span } from "./machine.ts";
import { emitX86 } from "./x86.ts";

const [READ, WRITE, EXECUTE] = [1, 2, 4];
const [PRIVATE_AND_ANONYMOUS, NO_RESERVE, HUGE_PAGES] = [0x22, 0x4000, 14];

const WINDOW = 65536;
const openWindow = (base: number): ArrayBuffer => toArrayBuffer(base as Pointer, 0, 2 * WINDOW);

/** Pages cost nothing until they are touched, and one large span fragments less than several. */
const LEAST_CLAIM = 4 * 1024 * 1024 * 1024;

/** The vector widths that this CPU and kernel support, widest first. */
export function nativeWidths(): (8 | 16)[] {
  if (process.platform !== "linux" || process.arch !== "x64") return [];
  const cpu = readFileSync("/proc/cpuinfo", "utf8");
  return ([16, 8] as const).filter((lanes) => cpu.includes(lanes === 16 ? " avx512f" : " avx2"));
}

export function nativeMachine(lanes: 8 | 16): Machine {
  const libc = dlopen("libc.so.6", {
    mmap: { args: ["ptr", "usize", "int", "int", "int", "i64"], returns: "i64" },
    mprotect: { args: ["ptr", "usize", "int"], returns: "int" },
    madvise: { args: ["ptr", "usize", "int"], returns: "int" },
    munmap: { args: ["ptr", "usize"], returns: "int" },
  }).symbols;
  const mapped: Span[] = [];

  function mapPages(bytes: number): Span {
    const flags = PRIVATE_AND_ANONYMOUS | NO_RESERVE;
    const address = Number(libc.mmap(null, bytes, READ | WRITE, flags, -1, 0));
    if (address === -1) throw new RangeError(`The system has no room for ${bytes} more bytes`);
    mapped.push({ address, bytes });
    return { address, bytes };
  }

  // A page is never writable and executable at once.
  function makeExecutable(code: Uint8Array): number {
    const address = mapPages(code.length).address as Pointer;
    new Uint8Array(toArrayBuffer(address, 0, code.length)).set(code);
    if (libc.mprotect(address, code.length, READ | EXECUTE) === 0) return address;
    throw new Error("The system does not let this process run code that it has generated");
  }

  // Binding a function is slow, so all kernels are reached through one: `jmp rsi`.
  const jump = makeExecutable(Uint8Array.of(0xff, 0xe6)) as Pointer;
  const call = CFunction({ ptr: jump, args: ["ptr", "ptr"], returns: "void" });

  // Making an ArrayBuffer is slow too, so small arrays share a few. They must stay few and small:
  // the garbage collector counts them as its own, and runs less often the more it thinks it has.
  const windows = new Map<number, ArrayBuffer>();
  function floats(address: number, count: number): Float32Array {
    if (4 * count > WINDOW)
      return new Float32Array(toArrayBuffer(address as Pointer, 0, 4 * count));
    if (windows.size > 32) windows.clear();
    const base = Math.floor(address / WINDOW) * WINDOW;
    return new Float32Array(windows.getOrInsertComputed(base, openWindow), address - base, count);
  }

  return {
    target: { name: "native", lanes },
    description: lanes === 16 ? "AVX-512" : "AVX2",
    lanes,
    tile: lanes === 16 ? { rows: 6, vectors: 4, unroll: 1 } : { rows: 5, vectors: 2, unroll: 4 },
    interleave: lanes === 16 ? 4 : 2,
    claim(bytes) {
      const span = mapPages(Math.max(bytes, LEAST_CLAIM));
      libc.madvise(span.address as Pointer, span.bytes, HUGE_PAGES);
      return span;
    },
    floats,
    install: (instructions) => makeExecutable(emitX86(instructions, lanes)),
    run: (kernel, argumentsAddress) => call(argumentsAddress, kernel),
    close() {
      for (const { address, bytes } of mapped.splice(0)) libc.munmap(address as Pointer, bytes);
    },
  };
}
