/** Kernels as x86-64 machine code in pages from `mmap`, called through `bun:ffi`. */
import type { Pointer } from "bun:ffi";
import {
  type Access,
  type CacheBytes,
  type Lanes,
  type Machine,
  MODEST_CACHES,
  type Span,
} from "./machine.ts";
import { emitX86 } from "./x86.ts";

const [READ, WRITE, EXECUTE] = [1, 2, 4];
const [PRIVATE_AND_ANONYMOUS, NO_RESERVE, HUGE_PAGES] = [0x22, 0x4000, 14];

type Ffi = typeof import("bun:ffi");

/** Pages cost nothing until they are touched, and one large span fragments less than several. */
const LEAST_CLAIM = 4 * 1024 * 1024 * 1024;

/** The vector widths that this CPU and kernel support, widest first. */
export function nativeWidths(): Lanes[] {
  if (typeof Bun === "undefined" || process.platform !== "linux" || process.arch !== "x64")
    return [];
  const cpu = process.getBuiltinModule("node:fs").readFileSync("/proc/cpuinfo", "utf8");
  if (!cpu.includes(" fma ")) return [];
  return ([16, 8] as const).filter((lanes) => cpu.includes(lanes === 16 ? " avx512f" : " avx2"));
}

/** The width asked for, or else the widest. Throws, saying why, if it cannot run here. */
export function nativeLanes(wanted?: Lanes): Lanes {
  const lanes = nativeWidths().find((width) => width === (wanted ?? width));
  if (lanes) return lanes;
  const extension = wanted === 16 ? "AVX-512" : "AVX2";
  throw new Error(`The native back end needs Linux, Bun and x64 with ${extension} and FMA3`);
}

let explained = false;

/** Says once why `auto` is `wasm`, unless the runtime is one that never has `native`. */
export function explainFallback(error: unknown): void {
  if (explained || typeof Bun === "undefined") return;
  explained = true;
  console.warn(`Using the slower wasm back end. ${(error as Error).message}`);
}

function cacheBytes(): CacheBytes {
  const { readFileSync } = process.getBuiltinModule("node:fs");
  const size = (index: number): number =>
    1024 *
    Number.parseInt(
      readFileSync(`/sys/devices/system/cpu/cpu0/cache/index${index}/size`, "utf8"),
      10,
    );
  try {
    return { first: size(0), second: size(2) };
  } catch {
    return MODEST_CACHES;
  }
}

function connect(jump: Pointer): Access {
  const { CFunction, toArrayBuffer } = process.getBuiltinModule("bun:ffi") as Ffi;
  const call = CFunction({ ptr: jump, args: ["ptr", "ptr"], returns: "void" });

  // Making an ArrayBuffer is slow, so small arrays share a few. They must stay few and small: the
  // garbage collector counts them as its own, and runs less often the more it thinks it has.
  const WINDOW = 65536;
  const windows = new Map<number, ArrayBuffer>();
  const openWindow = (base: number): ArrayBuffer => toArrayBuffer(base as Pointer, 0, 2 * WINDOW);
  return {
    floats(address, count) {
      if (4 * count > WINDOW) {
        return new Float32Array(toArrayBuffer(address as Pointer, 0, 4 * count));
      }
      if (windows.size > 32) windows.clear();
      const base = Math.floor(address / WINDOW) * WINDOW;
      return new Float32Array(windows.getOrInsertComputed(base, openWindow), address - base, count);
    },
    run: (kernel, argumentsAddress) => call(argumentsAddress, kernel),
  };
}

export function nativeMachine(lanes: Lanes): Machine {
  // Asked for here and not imported, as only Bun has it.
  const { dlopen, toArrayBuffer } = process.getBuiltinModule("bun:ffi") as Ffi;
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
  const jump = makeExecutable(Uint8Array.of(0xff, 0xe6));

  return {
    ...connect(jump as Pointer),
    target: { name: "native", lanes },
    remote: { connect, link: jump },
    description: lanes === 16 ? "AVX-512" : "AVX2",
    lanes,
    tile: lanes === 16 ? { rows: 6, vectors: 4, unroll: 1 } : { rows: 5, vectors: 2, unroll: 4 },
    interleave: lanes === 16 ? 4 : 2,
    cacheBytes: cacheBytes(),
    claim(bytes) {
      const span = mapPages(Math.max(bytes, LEAST_CLAIM));
      libc.madvise(span.address as Pointer, span.bytes, HUGE_PAGES);
      return span;
    },
    install: (instructions) => makeExecutable(emitX86(instructions, lanes)),
    close() {
      for (const { address, bytes } of mapped.splice(0)) libc.munmap(address as Pointer, bytes);
    },
  };
}
