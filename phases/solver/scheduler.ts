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

/**
 * A paused search keeps its terms and tables, whose size grows with its work until they are full. So we
 * count what it holds in units of work. On large grids 1e9 of them stand for about 50 MiB.
 */
const heldBy = ({ meter }: Job) => Math.min(meter.spent, 1e9);
/** The most that all may hold together. It is more than the whole work of a `standard` search. */
const MOST_HELD = 8e9;

/** Declare it with `using`, so that unfinished searches give back their tables. */
export class Scheduler implements Disposable {
  readonly #jobs = new Set<Job>();
  #held = 0;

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
    const before = heldBy(job);
    const { done, value } = job.steps.next();
    this.#held += heldBy(job) - before;
    if (done) this.#close(job);
    else job.due = (job.meter.spent + value) / job.weight;
    // To make room, we give up the search that has least weight for what it holds.
    while (this.#held > MOST_HELD)
      this.#close(least(this.#jobs, (each) => each.weight / heldBy(each)) as Job);
    return true;
  }

  #close(job: Job): void {
    job.steps.return?.();
    this.#jobs.delete(job);
    this.#held -= heldBy(job);
  }

  [Symbol.dispose](): void {
    for (const job of this.#jobs) this.#close(job);
  }
}
