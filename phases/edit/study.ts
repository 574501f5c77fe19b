/** A Phase 3D study from top to bottom: load, predict, seal, score, adjudicate, write. */

import { editDemoTasks } from "../../fixtures/edit-tasks.ts";
import { type ArcOptions, addArcOptions, type Context, contextsOf, loadArc } from "../arc/mod.ts";
import { defineJob, type Study } from "../run/mod.ts";
import { writeOutcome } from "./output/outcome.ts";
import { readInstances } from "./output/tables.ts";
import { predict } from "./predict.ts";
import type { Protocol } from "./protocol.ts";
import { PROTOCOLS } from "./protocols.ts";
import { adjudicate } from "./score/adjudicate.ts";
import { scoreAll, sealPredictions } from "./score/scored.ts";
import { addSlateOptions, chooseSlate, type SlateOptions } from "./slate.ts";

/** All that a worker is sent. A shard is one arm under one seed. */
type Unit = { context: Context; arm: string; seed: number; shard: number };

/**
 * Call this at the top level of a script, with its `import.meta.url`: workers load that script to
 * find the protocol's arms and families.
 */
export function editStudy(scriptUrl: string, protocol: Protocol): Study<ArcOptions & SlateOptions> {
  const job = defineJob(
    scriptUrl,
    protocol.name,
    (maxSteps: number) =>
      ({ context, arm, seed }: Unit) => {
        const armName = arm + protocol.armSuffix;
        return predict(protocol, { context, armName, arm: protocol.arms[arm], seed, maxSteps });
      },
  );

  return {
    name: protocol.name,
    description: protocol.title,
    engine: true,
    sharded: true,
    code: ["phases/edit", "phases/arc", "fixtures/edit-tasks.ts"],
    specs: protocol.specs,
    options(command) {
      addArcOptions(command);
      addSlateOptions(command, protocol);
    },

    async plan(options) {
      const data = await loadArc(options, protocol.name, editDemoTasks);
      const { arms, seeds, tasks, maxSteps, reasons } = chooseSlate(protocol, data.tasks, options);
      if (!PROTOCOLS.includes(protocol)) reasons.push("the protocol is not a registered one");
      const contexts = tasks.flatMap(contextsOf);
      const shards = arms.flatMap((arm) => seeds.map((seed) => ({ arm, seed })));
      const units = shards.flatMap(({ arm, seed }, shard) =>
        contexts.map((context) => ({ context, arm, seed, shard })),
      );

      return {
        ...data.plan,
        settings: { arms, seeds, tasks: tasks.map(({ taskId }) => taskId), max_steps: maxSteps },
        reasons: [...data.plan.reasons, ...reasons],
        bindingPath: protocol.bindingPath,
        shards: { predict: shards.length },

        async execute(run) {
          const predictions = await run.stage({
            name: "predict",
            job,
            context: maxSteps,
            units,
            key: ({ context, arm, seed }) => `${arm}:${seed}:${context.id}`,
            shard: (unit) => unit.shard,
          });
          const predicted = units.map(({ context }, i) => ({
            context,
            prediction: predictions[i],
          }));
          const scored = scoreAll(sealPredictions(run, predicted), tasks, predicted);
          const rows = scored.map(({ row }) => row);
          const result = { protocol, scored, rows, ...adjudicate(protocol, rows) };
          return writeOutcome(result, data, run.standing);
        },
      };
    },

    rederive: (read) => adjudicate(protocol, readInstances(read("per_instance.csv"))).verdict,
  };
}
