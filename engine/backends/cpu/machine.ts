/** What differs between the CPU targets: where memory comes from, and how code gets to run. */
import type { Instruction } from "./program.ts";

/** Enough to open the same machine, on the same memory, in another thread. */
export type Target =
  { name: "wasm"; memory?: WebAssembly.Memory } | { name: "native"; lanes: 8 | 16 };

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
  /** A helper calls `connect(link)`. It gets the function as text, which must stand on its own. */
  readonly remote: { connect(link: never): Access; link: unknown };
  readonly description: string;
  /** Floats in a vector. */
  readonly lanes: number;
  /** The block of a matrix product that fits in the registers: rows, by vectors of columns. */
  readonly tile: { rows: number; vectors: number; unroll: number };
  /** How many vectors a formula works on side by side, to hide each step's latency. */
  readonly interleave: number;

  /** At least `bytes` of new memory, aligned to 64 bytes, which every thread can reach. */
  claim(bytes: number): Span;
  /** Compiles a kernel. Every thread can run it by the number returned. */
  install(instructions: Instruction[]): number;
  /** Gives back all that was claimed and installed. */
  close(): void;
}
