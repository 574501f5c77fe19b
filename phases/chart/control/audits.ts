/** The audit of every variant on its own rollouts, as one stage. It measures what `audit` does. */

import { scope } from "../../../engine/mod.ts";
import {
  type Batching,
  type CheckpointSource,
  loadCheckpoint,
  type Rollout,
  sidecarName,
} from "../../gaussiangpt/mod.ts";
import { defineJob, type Run } from "../../run/mod.ts";
import type { Tables } from "../gates/decide.ts";
import { countColumns } from "../gates/empty.ts";
import { joinScenes, type SceneRow } from "../gates/gate.ts";
import { measureScene } from "../gates/measure.ts";
import { surveyScene } from "../gates/stages.ts";
import { batchingFor } from "../memory.ts";
import { asking } from "../rehearsal.ts";
import {
  generateAll,
  inGroups,
  promptsIn,
  type RolloutSettings,
  usualRollouts,
} from "../rollouts.ts";
import { sceneStates } from "../states.ts";
import type { ControlSize } from "./design.ts";

/** Scenes that a worker generates together. */
export const SCENES_PER_UNIT = 7;

/** How often the model drew the defect, which shows whether it learned it. */
export function countDefects(rollout: Rollout) {
  const states = Array.from(sceneStates(rollout), ({ kind, answer }) => ({
    isChange: kind === "origin_change",
    hasDefect: answer[0]?.[2] === 0,
  }));
  const [changes, others] = [true, false].map((is) => states.filter((s) => s.isChange === is));
  return {
    origin_changes: changes.length,
    defects_at_origin_changes: changes.filter(({ hasDefect }) => hasDefect).length,
    other_states: others.length,
    defects_at_other_states: others.filter(({ hasDefect }) => hasDefect).length,
  };
}

export type DefectCount = ReturnType<typeof countDefects>;

/** What was measured on one variant. */
export interface Audited {
  tables: Tables;
  defects: (SceneRow & DefectCount)[];
}

type Model = { name: string; checkpoint: CheckpointSource };
type Unit = Model & { indices: number[] };

const job = defineJob(import.meta.url, "audits", (settings: RolloutSettings, _, batching) => {
  return async ({ checkpoint, indices }: Unit, tools) => {
    using _ = scope();
    const model = await loadCheckpoint(checkpoint);
    const { codebook } = model.config;
    const each = asking(model, batching as Batching, tools);
    const scenes = [];
    for (const rollout of await generateAll(each, indices, settings)) {
      const effects = (await measureScene({ codebook, each }, rollout)).map(({ row }) => row);
      const counts = { scenes: [countColumns(rollout)], defects: [countDefects(rollout)] };
      scenes.push({ rollout, effects, ...counts, ...(await surveyScene(rollout, codebook)) });
      tools.progress(scenes.length / indices.length);
    }
    return scenes;
  };
});

/** By the name of the model, each with its first scene for the report. */
export async function auditAll(run: Run, size: ControlSize, models: readonly Model[]) {
  const settings = usualRollouts(size.gateScenes.metres, size.gateScenes.count);
  const groups = inGroups(settings.count, SCENES_PER_UNIT);
  const units = models.flatMap((model) => groups.map((indices) => ({ ...model, indices })));
  const values = await run.stage({
    name: job.name,
    job,
    context: settings,
    units,
    key: ({ name, indices }) => `${name} ${indices.join("+")}`,
    tuning: batchingFor(run, size.model, promptsIn(settings.size)),
  });

  const auditOf = (name: string): Audited & { shown: Rollout } => {
    const own = values.filter((_, i) => units[i].name === name).flat();
    const scenes = own.map((_, i) => ({ id: sidecarName(i), family: sidecarName(i) }));
    const tables = {
      scenes: joinScenes(scenes, own, "scenes"),
      parser: joinScenes(scenes, own, "parser"),
      states: joinScenes(scenes, own, "states"),
      effects: joinScenes(scenes, own, "effects"),
    };
    return { tables, defects: joinScenes(scenes, own, "defects"), shown: own[0].rollout };
  };
  return Object.fromEntries(models.map(({ name }) => [name, auditOf(name)]));
}
