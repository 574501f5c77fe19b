// The op table on every CPU back end, with larger inputs than in ops.test.ts.
import { afterAll } from "bun:test";
import * as fc from "fast-check";
import { useBackend } from "../../engine/mod.ts";
import { fastBackends } from "./backends.ts";
import { checkBits } from "./check-bits.ts";
import { checkOps } from "./check-ops.ts";
import { LENGTHS } from "./op-cases.ts";

afterAll(() => useBackend("auto"));

checkOps("reference", () => useBackend("reference"));
for (const { label, select } of fastBackends([1])) checkOps(label, select);

// Long enough to cross panels and to be divided among threads.
checkBits(fc.oneof(LENGTHS, fc.constantFrom(130, 521, 1100)), { threadCounts: [1, 3], runs: 10 });
