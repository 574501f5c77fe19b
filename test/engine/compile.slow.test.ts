// More and larger random functions than compile.test.ts has time for, on every CPU back end.
import { afterAll, test } from "bun:test";
import { useBackend } from "../../engine/mod.ts";
import { fastBackends } from "./backends.ts";
import { checkRandomFunctions } from "./random-function.ts";

afterAll(() => useBackend("auto"));

const devices = [...fastBackends([3]), ...fastBackends([1], "separate")];

test.each(devices.map(({ label, select }, i) => [label, select, i]))(
  "a compiled function has the eager bits on %s",
  async (_, select, i) => {
    await select();
    await checkRandomFunctions([1, 40, 130, 2100], { seed: 10 + i, numRuns: 8 });
  },
);
