/** What an arm is. The raw grids, the signature, the controls, the rungs and a user's own all are one. */
import type { Grid, Pair, Scopes } from "../arc/mod.ts";
import type { Budget } from "../solver/mod.ts";

/**
 * A representation of a question's demonstrations, and a way back from it to grids. Only the view
 * reaches `reconstruct`, so the solver is blind to all that `view` leaves out. `seed` names the
 * question, and is the same whatever its grids are.
 */
export interface Arm<View = unknown> {
  /** For the report, after "the solver sees": "each object's box and colour". */
  readonly sees?: string;
  /** What is kept, as plain data that survives `structuredClone`. */
  view(demonstrations: readonly Pair[], seed: string): View | Promise<View>;
  /** The best guess at the demonstrations. Work that is spent from `budget` is reported. */
  reconstruct(view: View, budget: Budget): readonly Pair[] | Promise<readonly Pair[]>;
  /** Another guess, if there is one. The search then gives half of its work to each. */
  secondGuess?(view: View, budget: Budget): readonly Pair[] | undefined;
  /** Promises that each guess has the very view that it was made from. If not, the run is invalid. */
  readonly isExact?: boolean;
  /** What the view forgets, if `forget` made it. The query is then also tried turned and recoloured. */
  readonly forgets?: Scopes;
  /** A change to each query before the solver sees it. By default there is none. */
  query?(grid: Grid, seed: string): Grid;
  /** A change to each answer before it is scored. By default there is none. */
  answer?(grid: Grid, seed: string): Grid;
}

/** Arms by name. */
export type Arms = ReadonlyMap<string, Arm>;
