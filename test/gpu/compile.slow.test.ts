/** A compiled function replays on the GPU, which promises closeness and not bits. */
import * as fc from "fast-check";
import { compile } from "../../engine/mod.ts";
import { expectClose } from "../engine/check-ops.ts";
import { outcomesOf, randomFunctions } from "../engine/random-function.ts";
import { onGpu, testWithGpu } from "./helpers.ts";

onGpu();

testWithGpu("a compiled function gives the eager values and gradients", async () => {
  const property = fc.asyncProperty(randomFunctions([5]), async (example) => {
    const eager = (await outcomesOf(example, (f) => f)).flat();
    const compiled = (await outcomesOf(example, compile)).flat();
    for (const [i, values] of eager.entries()) if (values) expectClose(compiled[i], values, 1e-4);
  });
  await fc.assert(property, { seed: 1, numRuns: 3, endOnFailure: true });
});
