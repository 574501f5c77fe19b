/** Branch E: does a solver that works on raw grids still work on signatures? See branch-e/README.md. */
import { branchE } from "./branch-e/mod.ts";
import { main } from "./run/mod.ts";

const study = branchE(import.meta.url);
export default study;

if (import.meta.main) await main(import.meta.path, study);
