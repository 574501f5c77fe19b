/** A study for the tests of `--estimate`. Each of its units says how it behaves. */
import { defineJob, InputError, main } from "../../phases/run/mod.ts";

export const job = defineJob(import.meta.url, "act", () => async (unit, tools) => {
  if (unit.refuses) throw new InputError("this unit is bad");
  if (unit.shows) tools.progress(unit.shows);
  if (unit.sleeps) await Bun.sleep(1e9);
  while (unit.spins);
  tools.skip?.({ seconds: unit.seconds ?? 0, assuming: unit.assuming });
  tools.save("state");
  return { ...unit, file: await tools.keep([new Uint8Array(3)]) };
});

const study = {
  name: "estimated",
  description: "One unit of two hours",
  specs: {},
  options: (command) => command.option("--own"),
  plan: ({ own }) => ({
    inputs: {},
    settings: {},
    demo: true,
    reasons: [],
    bindingPath: "results/estimated",
    estimate: own && (async () => console.log("its own estimate")),
    async execute(run) {
      await run.stage({
        name: "slow",
        job,
        context: null,
        units: [{ seconds: 7200 }],
        key: String,
      });
      run.barrier("predictions.csv", "");
      console.log("the targets are open");
    },
  }),
};

if (import.meta.main) await main(import.meta.path, study);
