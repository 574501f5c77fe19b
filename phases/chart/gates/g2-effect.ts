/** G2: moving the origin alone moves the frozen model's events, and most at real origin changes. */

import {
  bootstrap,
  type Interval,
  interval,
  median,
  type Resampling,
  rankCorrelation,
  ratioInterval,
} from "../../run/mod.ts";
import { matchedMeans, type Strata, stratify } from "../matching.ts";
import { type Rules, USUAL_RULES, whyNoStableSteps } from "../rules.ts";
import {
  byFamily,
  enough,
  type JudgedGate,
  jointGate,
  MIN_SCENES,
  meanOverScenes,
  OVER_SCENES,
  type SceneRow,
} from "./gate.ts";
import { type EffectRow, seamScores } from "./measure.ts";

/** The model has no dropout, so a replay can be exact, and a multiple of 0 would be no test. */
const NOISE_FLOOR = 1e-6;

export type Effect = SceneRow & EffectRow;
type Js = "js" | "js_default_sampling";

const medianOf = (rows: readonly EffectRow[], name: Js | (keyof EffectRow & `${string}_js`)) =>
  median(rows.flatMap((row) => row[name] ?? []));

export const replayNoise = (rows: readonly EffectRow[]): number =>
  Math.max(medianOf(rows, "replay_js") ?? 0, NOISE_FLOOR);

/** A retry can itself move the origin, so retried columns stay out. Shifts must match exactly. */
function strataOf(rows: readonly Effect[], kind: "kind" | "kind_along_x", value: Js): Strata[] {
  const comparable = rows.filter((row) => row[kind] !== null && !row.retried);
  const observation = (row: Effect) => ({
    ...row,
    exact: `${row.shift_x} ${row.shift_y}`,
    originChange: row[kind] === "origin_change",
    value: row[value],
  });
  return stratify(byFamily(comparable).map((scene) => scene.map(observation)));
}

/** By what share origin changes exceed their matched stable steps. */
function excess(strata: Strata[], resampling: Resampling = OVER_SCENES): Interval | null {
  const share = (scenes: Strata[]) => {
    const means = matchedMeans(scenes);
    return means && (means.originChange - means.stable) / Math.max(means.stable, NOISE_FLOOR);
  };
  return ratioInterval(bootstrap(strata, share, resampling), 95, -1); // A ratio, less 1.
}

const controlStates = (rows: readonly Effect[]) => rows.filter((row) => row.dropout_js !== null);

/** On the control states, which alone have a dropout JS: the ratio of the two medians. */
function overDropout(rows: readonly Effect[], resampling: Resampling): Interval | null {
  const ratio = (scenes: Effect[][]) => {
    const states = scenes.flat();
    const [js, noise] = [medianOf(states, "js"), medianOf(states, "dropout_js")];
    return js === null || noise === null ? null : js / Math.max(noise, NOISE_FLOOR);
  };
  const scenes = byFamily(controlStates(rows));
  return ratioInterval(bootstrap(scenes, ratio, resampling));
}

function linkToSeams(rows: readonly Effect[], resampling: Resampling): Interval | null {
  const scores = seamScores(rows);
  const pairs = rows.map(({ scene, family, coupled_divergence }, i) => {
    return { scene, family, pair: [coupled_divergence, scores[i]] as const };
  });
  const scenes = byFamily(pairs).map((own) => own.map(({ pair }) => pair));
  return interval(rankCorrelation(scenes, resampling));
}

/** The gate without the further figures, which take as long again. */
export function effectTests(
  rows: readonly Effect[],
  rules: Rules = USUAL_RULES,
  resampling: Resampling = OVER_SCENES,
): JudgedGate {
  const js = medianOf(rows, "js");
  const strata = strataOf(rows, "kind", "js");
  const means = matchedMeans(strata);
  const unless = whyNoStableSteps(rules);
  const matched = enough("matched_origin_changes", means?.matched ?? 0, 30);
  const tests = [
    {
      name: "median_js_over_noise",
      subject: "The median divergence (JS) between two origins, in units of the noise of a replay,",
      figure: js === null ? null : js / replayNoise(rows),
      threshold: { at_least: 5 },
    },
    {
      name: "origin_change_excess",
      subject: "The share by which JS at origin changes exceeds that at matched stable steps",
      figure: excess(strata, resampling),
      threshold: { at_least: 0.25, interval_above: 0 },
      unless,
    },
    {
      name: "coupled_divergence",
      subject: "The share of samples that change with the origin",
      figure: meanOverScenes(rows, (row) => row.coupled_divergence, resampling),
      threshold: { interval_above: 0.01 },
    },
    {
      name: "jump_over_dropout_noise",
      subject: "The median JS at origin changes, in units of the JS that dropout causes there,",
      figure: overDropout(rows, resampling),
      threshold: { interval_above: 1 },
    },
    {
      name: "coupled_divergence_with_seam",
      subject:
        "The rank correlation of a sample's chance to change with how badly its column joins the last",
      figure: linkToSeams(rows, resampling),
      threshold: { interval_above: 0 },
    },
  ];
  return jointGate("G2, the origin's effect on the frozen model's events", {
    samples: [enough("scenes", strata.length, MIN_SCENES), ...(unless ? [] : [matched])],
    tests: tests.filter(({ name }) => !rules.omitted.includes(name)),
    figures: {
      mean_js_at_origin_changes: means?.originChange ?? null,
      mean_js_at_matched_stable_steps: means?.stable ?? null,
    },
  });
}

export function effectGate(rows: readonly Effect[], rules?: Rules): JudgedGate {
  const judged = effectTests(rows, rules);
  const retried = rows.filter((row) => row.retried);
  const figures = {
    median_js: medianOf(rows, "js"),
    median_js_default_sampling: medianOf(rows, "js_default_sampling"),
    replay_noise: replayNoise(rows),
    median_replay_js: medianOf(rows, "replay_js"),
    median_js_of_control_states: medianOf(controlStates(rows), "js"),
    median_dropout_js: medianOf(rows, "dropout_js"),
    median_other_state_js: medianOf(rows, "other_state_js"),
    ...judged.figures,
    median_js_of_retried_states: medianOf(retried, "js"),
    excess_default_sampling: excess(strataOf(rows, "kind", "js_default_sampling")),
    excess_along_x: excess(strataOf(rows, "kind_along_x", "js")),
  };
  return { ...judged, figures };
}
