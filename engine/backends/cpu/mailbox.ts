/** A list of kernel calls in shared memory, which one thread fills and any thread may run. */
import type { Access, Machine, Span } from "./machine.ts";
import { startThread } from "./threads.ts";

/** Room for some 30,000 calls. Should a part need more, the planner makes the first ones itself. */
export const MAILBOX_FLOATS = 1 << 20;

export interface Mailbox {
  /** The call's arguments are the first `count` of `args`. */
  add(kernel: number, args: Float64Array, count: number): void;
  post(): void;
  /** Returns when the posted calls have run. */
  finish(): void;
  /** A helper thread's whole life: wait for calls, and run them. */
  serve(): void;
  close(): void;
}

/** Starts a thread to serve the mailbox. */
export function createMailbox(machine: Machine, span: Span): Mailbox {
  const state = new Int32Array(new SharedArrayBuffer(128));
  const { connect, link } = machine.remote;
  const source = `({ link, span, state }) => (${open})((${connect})(link), span, state).serve()`;
  startThread(source, { link, span, state });
  return open(machine, span, state);
}

/** A helper thread gets this function as text, so it must use nothing from outside itself. */
function open(machine: Access, { address, bytes }: Span, state: Int32Array): Mailbox {
  const [EMPTY, POSTED, TAKEN, FAILED, CLOSED] = [0, 1, 2, 3, 4];
  // Waking from sleep takes longer than most kernels do, so a helper stays up for a while.
  const PATIENCE_MS = 0.5;

  // Each call is its kernel, its number of arguments and the arguments; 0 ends the list.
  const { buffer, byteOffset } = machine.floats(address, bytes / 4);
  const calls = new Float64Array(buffer, byteOffset, bytes / 8);
  let filled = 0;

  const mailbox = {
    add(kernel: number, args: Float64Array, count: number): void {
      if (filled + count + 3 > calls.length) {
        mailbox.run();
        filled = 0;
      }
      let at = filled;
      calls[at++] = kernel;
      calls[at++] = count;
      for (let i = 0; i < count; i++) calls[at++] = args[i];
      calls[at] = 0;
      filled = at;
    },

    run(): void {
      for (let at = 0; calls[at] !== 0; at += 2 + calls[at + 1]) {
        machine.run(calls[at], address + 8 * (at + 2));
      }
    },

    /** Runs the posted calls, unless another thread has got to them first. */
    take(): void {
      if (Atomics.compareExchange(state, 0, POSTED, TAKEN) !== POSTED) return;
      let outcome = FAILED;
      try {
        mailbox.run();
        outcome = EMPTY;
      } finally {
        Atomics.store(state, 0, outcome);
      }
    },

    post(): void {
      if (filled === 0) return;
      filled = 0;
      Atomics.store(state, 0, POSTED);
      Atomics.notify(state, 0);
    },

    finish(): void {
      // A helper that is asleep or still starting delays nothing: its part is done here instead.
      mailbox.take();
      for (;;) {
        const now = Atomics.load(state, 0);
        if (now === EMPTY) return;
        if (now === FAILED) throw new Error("A kernel failed on a helper thread");
      }
    },

    serve(): void {
      let lastBusy = performance.now();
      for (let now = EMPTY; now !== CLOSED; now = Atomics.load(state, 0)) {
        if (now === POSTED) mailbox.take();
        else if (performance.now() - lastBusy > PATIENCE_MS) Atomics.wait(state, 0, now);
        else continue;
        lastBusy = performance.now();
      }
    },

    close(): void {
      Atomics.store(state, 0, CLOSED);
      Atomics.notify(state, 0);
    },
  };
  return mailbox;
}
