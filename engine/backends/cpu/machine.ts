/** What differs between the CPU targets: where memory comes from, and how code gets to run. */
import type { Instruction } from "./program.ts";

/** Floats in a native vector: 4 is NEON, 8 is AVX2 and 16 is AVX-512. */
export type Lanes = 4 | 8 | 16;

/** Enough to open the same machine, on the same memory, in another thread. */
export type Target =
  { name: "wasm"; memory?: WebAssembly.Memory } | { name: "native"; lanes: Lanes };

/** What one core has of the first-level data cache, and of the second level. */
export interface CacheBytes {
  first: number;
  second: number;
}

/** For where the sizes are not known. Few CPUs in use have less. */
export const MODEST_CACHES: CacheBytes = { first: 32 * 1024, second: 256 * 1024 };

export interface Span {
  address: number;
  bytes: number;
}

/** All that a helper thread needs of a machine. */
export interface Access {
  floats(address: number, count: number): Float32Array;
  run(kernel: number, argumentsAddress: number): void;
}

export interface Machine extends Access {
  readonly target: Target;
  /** A helper gets its `Access` from `connect(link)`. That is a function's text, and stands on its own. */
  readonly remote: { connect: string; link: unknown };
  readonly description: string;
  /** Floats in a vector. */
  readonly lanes: number;
  /** The block of a matrix product that fits in the registers: rows, by vectors of columns. */
  readonly tile: { rows: number; vectors: number; unroll: number };
  /** Where a fused multiply-add takes many instructions, a smaller `unroll` for it. */
  readonly fusedUnroll?: number | undefined;
  /** How many vectors a formula works on side by side, to hide each step's latency. */
  readonly interleave: number;
  readonly cacheBytes: CacheBytes;

  /** At least `bytes` of new memory, aligned to 64 bytes, which every thread can reach. */
  claim(bytes: number): Span;
  /** Compiles a kernel. Every thread can run it by the number returned. */
  install(instructions: Instruction[]): number;
  /** Gives back all that was claimed and installed. */
  close(): void;
}
