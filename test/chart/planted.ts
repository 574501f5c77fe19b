// Tables of the audit whose truth is known, from scripted models.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { featureRows } from "../../phases/chart/gates/g3-features.ts";
import { measureScene } from "../../phases/chart/gates/measure.ts";
import { surveyScene } from "../../phases/chart/gates/stages.ts";
import { DEFAULT_SAMPLER, replayScene } from "../../phases/gaussiangpt/mod.ts";
import { legalTokens, localVoxel } from "../../phases/gaussiangpt/tokens.ts";
import { CODEBOOK, floorScene } from "../gaussiangpt/helpers.ts";
import { tempFolder } from "../support/mod.ts";

export const inScene = (name, rows) =>
  rows.map((row) => ({ scene: `${name}`, family: `${name}`, ...row }));
export const copies = (count, rows) =>
  Array.from({ length: count }, (_, i) => inScene(i, rows)).flat();
export const fullScene = (side, yRange = 5) =>
  replayScene(floorScene([side, side], 0, 0), CODEBOOK, { ...DEFAULT_SAMPLER, yRange });

/**
 * Predicts the column after the prompt's last row: z0, z1 or EOS. `lean` moves z1's logit, given
 * that column's place in the window.
 */
export function scripted(lean) {
  return {
    codebook: CODEBOOK,
    async nextLogits(tokens) {
      const { first, count, eos } = legalTokens(tokens, CODEBOOK);
      if (!eos) return new Float32Array(count);
      const next = Math.ceil(first / 20) * 20;
      const [x, y] = localVoxel(next);
      const logits = new Float32Array(count + 1).fill(-1e4).fill(0, count);
      logits.set([0, lean(x, y)], next - first);
      return logits;
    },
  };
}

/** In these scenes a group, and so an origin change, starts at local y 10. */
export async function effectsOf(model) {
  const each = (items, task) => Promise.all(items.map((item) => task(item, model)));
  const scenes = [];
  for (let seed = 0; seed < 10; seed++) {
    const rollout = await replayScene(floorScene([4, 36], seed), CODEBOOK);
    scenes.push(
      inScene(
        seed,
        (await measureScene({ codebook: CODEBOOK, each }, rollout)).map(({ row }) => row),
      ),
    );
  }
  return scenes.flat();
}

export const survey = await surveyScene(await fullScene(40), CODEBOOK);
/** These scenes were not drawn by the model, so its seams are planted too. */
export const withSeams = (rows, deficit) =>
  rows.map((row, i) => ({ ...row, seam_deficit: deficit(row, i), seam_jump: null }));
export const planted = withSeams(
  await effectsOf(scripted((x, y) => (x % 2) * (y === 10 ? 2 : 0.2))),
  (row, i) => row.coupled_divergence + (i % 7) / 100,
);
export const blind = await effectsOf(scripted(() => 1));

export const unpair = (test) =>
  survey.states.map((row) => (test(row) ? { ...row, shift_x: null, shift_y: null } : row));

export const withFeatureJs = (js) =>
  featureRows(planted).map((row, i) => ({ ...row, feature_js: js(row, i) }));
export const linked = () => withFeatureJs((row) => 0.01 * Math.exp(row.seam_score));

export const fit = (model_loss) =>
  inScene("=1+1", [{ tokens: 10, model_loss, context_free_loss: 5 }]);

export const PASSING = {
  fit: fit(1),
  parser: inScene(0, survey.parser),
  states: copies(13, survey.states),
  effects: planted,
  features: linked(),
};
/** What to change in those tables to reach each verdict. */
export const CHANGES = {
  premise_holds_with_features: {},
  premise_holds: { features: featureRows(planted) },
  undecided: { states: inScene(0, survey.states) },
  g2_failed: { effects: blind },
  g1_failed: {
    states: copies(
      13,
      unpair(() => true),
    ),
    effects: [],
  },
  g0_failed: {
    parser: inScene(0, [{ ...survey.parser[0], broken_shifts: 1 }]),
    states: undefined,
  },
  scenes_do_not_fit: { fit: fit(9), states: undefined },
};

/** Returns the folder. */
export function writeReport(files, receipt) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries({
    "receipt.json": JSON.stringify(receipt),
    "commands.md": "",
    ...files,
  })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
