/** A list of kernel calls in shared memory, which one thread fills and any thread may run. */
import type { Machine } from "./machine.ts";

/** In float64s. Each call is its kernel, its number of arguments and the arguments; 0 ends it. */
export const MAILBOX_SIZE = 32768;

export const [EMPTY, POSTED, TAKEN, FAILED, CLOSED] = [0, 1, 2, 3, 4];

export class Mailbox {
  readonly state: Int32Array;
  readonly #calls: Float64Array;
  #filled = 0;

  constructor(
    readonly machine: Machine,
    readonly address: number,
    signal = new SharedArrayBuffer(128),
  ) {
    const { buffer, byteOffset } = machine.floats(address, 2 * MAILBOX_SIZE);
    this.#calls = new Float64Array(buffer, byteOffset, MAILBOX_SIZE);
    this.state = new Int32Array(signal);
  }

  add(kernel: number, args: readonly number[]): void {
    if (this.#filled + args.length + 3 > MAILBOX_SIZE) {
      this.run();
      this.#filled = 0;
    }
    const calls = this.#calls;
    let at = this.#filled;
    calls[at++] = kernel;
    calls[at++] = args.length;
    for (const arg of args) calls[at++] = arg;
    calls[at] = 0;
    this.#filled = at;
  }

  /** Makes one call at once, using this mailbox only to hold the arguments. */
  call(kernel: number, args: readonly number[]): void {
    for (let i = 0; i < args.length; i++) this.#calls[i] = args[i];
    this.machine.run(kernel, this.address);
  }

  post(): void {
    if (this.#filled === 0) return;
    this.#filled = 0;
    Atomics.store(this.state, 0, POSTED);
    Atomics.notify(this.state, 0);
  }

  /** Runs the posted calls, unless another thread has got to them first. */
  take(): boolean {
    if (Atomics.compareExchange(this.state, 0, POSTED, TAKEN) !== POSTED) return false;
    let outcome = FAILED;
    try {
      this.run();
      outcome = EMPTY;
    } finally {
      Atomics.store(this.state, 0, outcome);
    }
    return true;
  }

  run(): void {
    const calls = this.#calls;
    for (let at = 0; calls[at] !== 0; at += 2 + calls[at + 1]) {
      this.machine.run(calls[at], this.address + 8 * (at + 2));
    }
  }
}
