/** CompressARC, which answers a puzzle by training a small network on it alone. See README.md. */
export { bytesNeeded, type Learned, type LearnOptions, learn, STEPS } from "./learn.ts";
export type { Problem } from "./task.ts";
export type { Candidate } from "./vote.ts";
