/** A helper thread's whole life: wait for calls in its mailbox, and run them. */
import { workerData } from "node:worker_threads";
import { CLOSED, Mailbox, POSTED } from "./mailbox.ts";
import { openMachine } from "./targets.ts";

/** Waking from sleep takes longer than most kernels do, so stay up for a while after each. */
const PATIENCE_MS = 0.5;

const machine = openMachine(workerData.target);
const mailbox = new Mailbox(machine, workerData.address, workerData.signal);

let lastBusy = performance.now();
for (let state = 0; state !== CLOSED; state = Atomics.load(mailbox.state, 0)) {
  if (state === POSTED) {
    mailbox.take();
    lastBusy = performance.now();
  } else if (performance.now() - lastBusy > PATIENCE_MS) {
    Atomics.wait(mailbox.state, 0, state);
    lastBusy = performance.now();
  }
}
machine.close();
