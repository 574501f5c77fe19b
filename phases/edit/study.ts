/** A Phase 3D study from top to bottom: load, predict, seal, score, adjudicate, write. */
import {
  type ArcOptions,
  addArcOptions,
  arcRerun,
  type Context,
  contextsOf,
  loadArc,
  splitCsv,
  targetOf,
} from "../arc/mod.ts";
import { defineJob, InputError, type Study, seal } from "../run/mod.ts";
import { editDemoTasks } from "./demo-tasks.ts";
import { choiceTables } from "./output/choices.ts";
import { training } from "./output/curves.ts";
import { drawings } from "./output/drawings.ts";
import { outcomeOfRows } from "./output/outcome.ts";
import { rebuild } from "./output/rebuild.ts";
import { reportOfRows } from "./output/report.ts";
import { predict } from "./predict.ts";
import { AMENDMENTS, PROTOCOLS, type Protocol } from "./protocol.ts";
import { adjudicate } from "./score/adjudicate.ts";
import { scoreAll } from "./score/scored.ts";
import { addSlateOptions, chooseSlate, type SlateOptions } from "./slate.ts";

/** All that a worker is sent. A shard is one arm under one seed. */
type Unit = { context: Context; arm: string; seed: number; shard: number };

/** The tasks go no further than this function, so the study below holds no target. */
async function loadSealed(protocol: Protocol, options: ArcOptions & SlateOptions) {
  if (options.register === "all") {
    throw new InputError(
      "Phase 3D selects its seeds on validation tasks, and --register all has none. " +
        "For more tasks give --register expanded, or a CSV file of task_id,prior,split.",
    );
  }
  const { tasks: register, ...data } = await loadArc(options, protocol.name, editDemoTasks);
  const { tasks, ...slate } = chooseSlate(protocol, register, options);
  const asked = tasks.flatMap((task) => contextsOf(task).map((context) => ({ task, context })));
  return {
    data,
    slate,
    register: register.map(({ taskId, prior, split }) => ({ taskId, prior, split })),
    contexts: asked.map(({ context }) => context),
    targets: seal(asked.map(({ task, context }) => [context.id, targetOf(task, context)] as const)),
  };
}

/**
 * The study of a protocol. Call this at the top level of a script, with its `import.meta.url`:
 * workers load that script to find the protocol's arms and families.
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
    specs: protocol.specs,
    amendments: PROTOCOLS.includes(protocol) ? AMENDMENTS : [],
    prose: ["meaning"],
    options(command) {
      addArcOptions(command, { offerAll: false });
      addSlateOptions(command, protocol);
    },

    async plan(options) {
      const { data, slate, register, contexts, targets } = await loadSealed(protocol, options);
      const { arms, seeds, maxSteps, reasons } = slate;
      const isRegistered = PROTOCOLS.includes(protocol);
      if (!isRegistered) reasons.push("the protocol is not a registered one");
      const script = `${isRegistered ? "phases" : "path/to"}/${protocol.name}.ts`;
      const arithmetic = options.arithmetic === "separate" && "separate";
      const taskIds = [...new Set(contexts.map(({ taskId }) => taskId))];
      const shards = arms.flatMap((arm) => seeds.map((seed) => ({ arm, seed })));
      // By context, so that a worker can reuse what its arms and seeds share.
      const units = contexts.flatMap((context) =>
        shards.map(({ arm, seed }, shard) => ({ context, arm, seed, shard })),
      );

      return {
        ...data.plan,
        settings: { arms, seeds, tasks: taskIds, max_steps: maxSteps },
        reasons: [...data.plan.reasons, ...reasons],
        bindingPath: protocol.bindingPath,
        shards: { predict: shards.length },

        async execute(run) {
          const predictions = await run.stageOnDisk({
            name: "predict",
            job,
            context: maxSteps,
            units,
            key: ({ context, arm, seed }) => `${arm}:${seed}:${context.id}`,
            shard: (unit) => unit.shard,
          });
          const predicted = units
            .map((unit, i) => ({ ...unit, read: predictions[i] }))
            .sort((a, b) => a.shard - b.shard);
          const scored = scoreAll(run, targets, predicted);
          const rows = scored.map(({ row }) => row);
          const result = adjudicate(protocol, rows);
          const outcome = outcomeOfRows(result, run.standing);
          const heldOut = new Set(result.heldOutGroups.flat());
          const shown = scored.filter(({ row }) => heldOut.has(row));
          const [drawn, curves] = [drawings(result, shown), training(protocol, shown)];
          return {
            ...outcome,
            files: {
              ...outcome.files,
              ...choiceTables(scored),
              ...curves.files,
              "split.csv": splitCsv(register),
            },
            manifest: { ...data.manifest, ...outcome.manifest },
            report: {
              ...reportOfRows(result),
              ...drawn,
              body: [drawn.body, curves.section],
              ...arcRerun(
                ["bun", script, { ...slate.options, arithmetic }],
                register,
                run.standing,
              ),
            },
            summary: [...data.notices],
          };
        },
      };
    },

    rebuild: (stored) => rebuild(protocol, stored),
  };
}
