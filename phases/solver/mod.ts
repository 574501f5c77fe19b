/** `gaugelab/solver`: a solver for ARC tasks that searches for short programs. See README.md. */
export { Budget, bytesNeeded, EFFORTS, type Effort } from "./budget.ts";
export { describeProgram, type Explanation, explainProgram, traceProgram } from "./explanation.ts";
export type { Family, Pause, Prices, Problem, Proposal, Step } from "./family.ts";
export { FAMILIES, type Program, runProgram } from "./program.ts";
export { type Attempt, type Candidate, chooseAttempts, mistakeBits } from "./ranking.ts";
export { type Solution, type SolveOptions, solve } from "./solve.ts";
export { COLOR_NAMES, type NamedPicture } from "./words.ts";
