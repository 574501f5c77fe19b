/** `shuffled.ts STUDY …` is `gaugelab STUDY …`, but that every stage's units are done in another order. */
import { Generator } from "../../engine/mod.ts";
import { main } from "../../phases/run/mod.ts";
import { loadStudy, scriptOf } from "../../phases/studies.ts";

const generator = new Generator(7);

async function inOtherOrder(stage, doStage) {
  const order = [...generator.permutation(stage.units.length)];
  if (order.every((unit, place) => unit === place)) order.reverse();
  const values = await doStage({ ...stage, units: order.map((unit) => stage.units[unit]) });
  return stage.units.map((_, unit) => values[order.indexOf(unit)]);
}

function shuffling(study) {
  if (!study.plan) return study;
  return {
    ...study,
    subcommands: study.subcommands?.map(shuffling),
    async plan(options) {
      const plan = await study.plan(options);
      const execute = (run) => {
        for (const method of ["stage", "stageOnDisk"]) {
          const doStage = run[method].bind(run);
          run[method] = (stage) => inOtherOrder(stage, doStage);
        }
        return plan.execute(run);
      };
      return { ...plan, execute };
    },
  };
}

const [name, ...args] = process.argv.slice(2);
await main(scriptOf(name), shuffling(await loadStudy(scriptOf(name))), args);
