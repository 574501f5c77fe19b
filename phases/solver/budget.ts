/** Counted work. The solver never reads a clock, so its answers are the same on every machine. */

/** Units of work for one task at each effort. A unit is about one pass of an inner loop. */
export const EFFORTS = { quick: 6.5e8, standard: 6e9, deep: 3e10 };

/** About how much memory a search with this much work may need, beyond that of an idle process. */
export const bytesNeeded = (work: number): number =>
  (work <= EFFORTS.quick ? 224 : work <= EFFORTS.standard ? 896 : 1792) * 1024 * 1024;

/** The name of an amount of work. */
export type Effort = keyof typeof EFFORTS;

/**
 * An allowance of work. Searches spend as they go and stop soon after it runs out. Several
 * searches can share one, each through a `part` of its own.
 */
export class Budget {
  /** The units of work allowed. */
  readonly limit: number;
  readonly #whole?: Budget;
  #spent = 0;
  #isCapped = true;

  /** `work` is a number of units, or the name of an effort. */
  constructor(work: number | Effort, whole?: Budget) {
    this.limit = typeof work === "string" ? EFFORTS[work] : work;
    this.#whole = whole;
    if (Number.isFinite(this.limit) && this.limit >= 0) return;
    const allowed = `a finite number of at least 0, or one of ${Object.keys(EFFORTS).join(", ")}`;
    throw new RangeError(`The solver's work must be ${allowed}. It was ${Bun.inspect(work)}.`);
  }

  get spent(): number {
    return this.#spent;
  }

  get left(): number {
    const cap = this.#isCapped ? this.#whole?.left : undefined;
    return Math.max(0, Math.min(this.limit - this.#spent, cap ?? Infinity));
  }

  spend(work: number): void {
    this.#spent += work;
    this.#whole?.spend(work);
  }

  /** A fraction of what is left. What the part does not spend stays with the whole. */
  part(fraction: number): Budget {
    return new Budget(Math.floor(fraction * this.left), this);
  }

  /** An allowance that is charged to this one, but does not depend on how much this one has left. */
  grant(work: number): Budget {
    const granted = new Budget(work, this);
    granted.#isCapped = false;
    return granted;
  }
}
