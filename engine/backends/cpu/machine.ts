/** What differs between the CPU targets: where memory comes from, and how code gets to run. */
import type { Instruction } from "./program.ts";

/** Enough to open the same machine, on the same memory, in another thread. */
export type Target =
  { name: "wasm"; memory?: WebAssembly.Memory } | { name: "native"; lanes: 8 | 16 };

export interface Span {
  address: number;
  bytes: number;
}

export interface Machine {
  readonly target: Target;
  readonly description: string;
  /** Floats in a vector. */
  readonly lanes: number;
  /** The block of a matrix product that fits in the registers: rows, by vectors of columns. */
  readonly tile: { rows: number; vectors: number; unroll: number };
  /** How many vectors a formula works on side by side, to hide each step's latency. */
  readonly interleave: number;

  /** At least `bytes` of new memory, aligned to 64 bytes, which every thread can reach. */
  claim(bytes: number): Span;
  floats(address: number, count: number): Float32Array;
  /** Compiles a kernel. Every thread can run it by the number returned. */
  install(instructions: Instruction[]): number;
  run(kernel: number, argumentsAddress: number): void;
  /** Gives back all that was claimed and installed. */
  close(): void;
}
