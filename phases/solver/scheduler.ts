/**
 * Shares work among searches that can be paused. The turn goes to the one that will have spent least
 * for its weight. Weights are never normalised and the limit is never consulted, so a longer run
 * extends a shorter one, and a search that spends nothing changes nothing.
 */
import type { Budget } from "./budget.ts";
import type { Pause } from "./family.ts";
import { least } from "./tools.ts";

interface Job {
  readonly steps: Iterator<Pause>;
  readonly meter: Budget;
  readonly weight: number;
  /** Its work so far and that of its next step, divided by its weight. */
  due: number;
}

/** Declare it with `using`, so that unfinished searches give back their tables. */
export class Scheduler implements Disposable {
  readonly #jobs = new Set<Job>();

  constructor(private readonly budget: Budget) {}

  /** Adds a search, which records its work in the budget that it is given. */
  add(weight: number, search: (meter: Budget) => Iterator<Pause>): void {
    const meter = this.budget.grant(0);
    this.#jobs.add({ steps: search(meter), meter, weight, due: 0 });
  }

  /** Runs one search until it pauses. Returns false if all have ended. */
  step(): boolean {
    const job = least(this.#jobs, ({ due }) => due);
    if (!job) return false;
    const { done, value } = job.steps.next();
    if (done) this.#jobs.delete(job);
    else job.due = (job.meter.spent + value) / job.weight;
    return true;
  }

  [Symbol.dispose](): void {
    for (const { steps } of this.#jobs) steps.return?.();
  }
}
