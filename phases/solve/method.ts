/** What a way of answering tasks must offer. The command gives it all the rest. */
import type { Grid } from "../arc/mod.ts";
import type { Content, UnitTools } from "../run/mod.ts";
import type { Attempt, Effort, Explanation, Problem, Step } from "../solver/mod.ts";
import type { FamilyChoice } from "./families.ts";

/** The program behind an answer. */
export interface Rule extends Pick<Attempt, "program" | "matched" | "cost"> {
  readonly text: readonly string[];
  /** Only a query's first two answers have these. */
  readonly explanation?: Explanation;
  readonly steps?: readonly Step[];
}

export interface Answer {
  readonly grid: Grid;
  readonly probability: number;
  readonly rule?: Rule;
}

/** What a method made of one task, as plain data. */
export interface Found<Detail = unknown> {
  /** If it is less than was allowed, more would have changed nothing. */
  readonly work: number;
  /** For each query, its distinct answers, the likeliest first. */
  readonly answers: readonly (readonly Answer[])[];
  /** Why there are no answers. */
  readonly failure?: string;
  /** For the method's own figures and files. */
  readonly detail?: Detail;
}

/** The same problem and work must always give the same. */
export type Solve<Detail> = (
  problem: Problem,
  work: number,
  tools: UnitTools,
) => Found<Detail> | Promise<Found<Detail>>;

export interface Method<Detail = unknown> {
  /** The work allowed at each effort, in the method's own unit. */
  readonly efforts: Record<Effort, number>;
  /** What a worker needs, beyond what an idle one does. */
  bytesNeeded(problem: Problem, work: number): number;
  /** Called once by each worker. */
  start(families: FamilyChoice): Solve<Detail> | Promise<Solve<Detail>>;
  /** For the report: its question, how the method works, and what limits trust in it. */
  readonly words: { question: string; how: string; trust: readonly string[] };
  /** For a task's card. */
  figures?(detail: Detail): Content;
  /** More files for the result, from each task and, if all are known, its test outputs. */
  files?(tasks: { id: string; detail: Detail; targets?: Grid[] }[]): Record<string, string>;
}
