/** The gates go both ways, on scripted models whose answers are known. */

import { expect, test } from "bun:test";
import { recorderOf, rulesOf } from "../../phases/chart/conclusions/earlier.ts";
import {
  branchOf,
  decideGates,
  tableFiles,
  withFeatures,
} from "../../phases/chart/gates/decide.ts";
import { emptyReasons } from "../../phases/chart/gates/empty.ts";
import { fitGate } from "../../phases/chart/gates/fit.ts";
import { checkParser, parserGate } from "../../phases/chart/gates/g0-parser.ts";
import { coverageGate } from "../../phases/chart/gates/g1-coverage.ts";
import { effectGate } from "../../phases/chart/gates/g2-effect.ts";
import { featureGate, featureRows } from "../../phases/chart/gates/g3-features.ts";
import { measureScene } from "../../phases/chart/gates/measure.ts";
import { runAudit, surveyScene } from "../../phases/chart/gates/stages.ts";
import { USUAL_RULES } from "../../phases/chart/rules.ts";
import { sceneStates } from "../../phases/chart/states.ts";
import { fromTable } from "../../phases/chart/tables.ts";
import { DEFAULT_SAMPLER, EXIT, eventOf } from "../../phases/gaussiangpt/mod.ts";
import { CODEBOOK, randomModel } from "../gaussiangpt/helpers.ts";
import {
  blind,
  CHANGES,
  copies,
  effectsOf,
  fit,
  fullScene,
  inScene,
  linked,
  PASSING,
  planted,
  scripted,
  survey,
  unpair,
  withFeatureJs,
  withSeams,
} from "./planted.ts";

test("G0 passes, and fails if one token is mapped wrongly", async () => {
  expect(parserGate(survey.parser).status).toBe("pass");
  const [state] = sceneStates(await fullScene(21));
  const losesTop = (token, target) => (token === target + 19 ? EXIT : eventOf(token, target));
  expect(parserGate([await checkParser(state, CODEBOOK, losesTop)]).status).toBe("fail");
  expect(parserGate([]).status).toBe("undecided");
});

for (const [side, yRange, changes, shares] of [
  [40, 5, 120, [0.975, 0.625, 0.375, 0, 0.025]],
  [40, 1, 600, [0.975, 0.625, 0.375, 0, 0.025]],
  [60, 5, 420, [0.983, 0.75, 0.25, 0, 0.017]],
]) {
  test(`G1 has the known coverage of a full scene: ${side} columns, y_range ${yRange}`, async () => {
    const { states } = await surveyScene(await fullScene(side, yRange), CODEBOOK);
    const { checks, figures } = coverageGate(inScene(0, states));
    expect([states.length, figures.origin_changes]).toEqual([side * (side - 20), changes]);
    const stricter = ["in_clamp_range", "hiding_no_row", "meeting_both", "with_other_y"];
    const found = [
      checks.origin_changes_paired.value,
      ...stricter.map((name) => figures[`paired_${name}`]),
    ];
    expect(found.map((share) => Number(share.toFixed(3)))).toEqual(shares);
  });
}

test("a gate with too small a sample shows no figure as passed or failed", () => {
  const judged = coverageGate(inScene(0, survey.states));
  const { results, checks } = judged;
  expect(new Set(results.map(({ status }) => status))).toEqual(new Set(["not applicable"]));
  expect(checks.origin_changes_paired).toEqual({
    value: 0.975,
    required: "at least 0.2",
    met: null,
  });
  const atFirst = recorderOf({})(judged).checks;
  expect([atFirst.origin_changes_paired.met, atFirst.scenes.met]).toEqual([true, null]);
});

test("G1 passes with enough pairs, and is undecided with too few states or scenes", () => {
  expect(coverageGate(copies(13, survey.states)).status).toBe("pass");
  expect(coverageGate(copies(12, survey.states)).status).toBe("undecided");
  const augmented = copies(13, survey.states).map((row) => ({ ...row, family: "one" }));
  expect(coverageGate(augmented).status).toBe("undecided");
});

test("G1 fails without pairs at origin changes, or if unpaired states are unlike the rest", () => {
  const few = coverageGate(
    copies(
      20,
      unpair((row) => row.kind === "origin_change"),
    ),
  );
  expect([few.status, few.checks.origin_changes_paired.met]).toEqual(["fail", false]);
  const unlike = coverageGate(
    copies(
      20,
      unpair((row) => row.x > 35),
    ),
  );
  expect([unlike.status, unlike.checks.context_imbalance.met]).toEqual(["fail", false]);
  expect(coverageGate(inScene(0, survey.states)).checks.context_imbalance).toBeUndefined();
});

test("G2 fails for a model that ignores the origin", () => {
  const { status, checks, figures } = effectGate(blind);
  expect(status).toBe("fail");
  expect(figures.median_js).toBe(0);
  expect(checks.median_js_over_noise.met).toBe(false);
});

test("G2 fails if too few samples change with the origin", () => {
  const seldom = planted.map((row) => ({
    ...row,
    coupled_divergence: row.coupled_divergence / 100,
  }));
  expect(effectGate(seldom).checks.coupled_divergence.met).toBe(false);
});

test("G2 passes for a jump planted at origin changes", () => {
  const { status, figures } = effectGate(planted);
  expect(status).toBe("pass");
  expect(figures.replay_noise).toBe(1e-6);
  expect(figures.mean_js_at_origin_changes).toBeGreaterThan(
    10 * figures.mean_js_at_matched_stable_steps,
  );
});

test("G2 fails for a jump that is the same at every step", async () => {
  const { status, checks } = effectGate(await effectsOf(scripted((x) => x % 2)));
  expect(status).toBe("fail");
  expect([checks.median_js_over_noise.met, checks.coupled_divergence.met]).toEqual([true, true]);
});

test("G2 fails if a replay is as noisy as a change of origin", () => {
  const noisy = planted.map((row) => ({ ...row, replay_js: row.js }));
  expect(effectGate(noisy).checks.median_js_over_noise.met).toBe(false);
});

const failing = ({ results }) => results.filter((r) => r.status === "fail").map(({ name }) => name);
const FIRST_RULES = rulesOf({});

test("G2 fails if dropout moves the events as much as the origin does", () => {
  const controls = planted.filter((row) => row.dropout_js !== null);
  expect(controls.map(({ kind }) => kind)).toEqual(Array(40).fill("origin_change"));
  const under = (times) =>
    planted.map((row) => ({ ...row, dropout_js: row.dropout_js === null ? null : times * row.js }));
  expect(failing(effectGate(under(0.9)))).toEqual([]);
  expect(failing(effectGate(under(1.1)))).toEqual(["jump_over_dropout_noise"]);
  expect(effectGate(under(1.1), FIRST_RULES).status).toBe("pass");
});

test("a scene whose origin changes were all retried is replayed, but not read under dropout", async () => {
  const each = (items, task) =>
    Promise.all(
      items.map((item) =>
        task(
          item,
          scripted((x) => x),
        ),
      ),
    );
  const rollout = await fullScene(22);
  for (const step of rollout.steps) step.retried = true;
  const rows = (await measureScene({ codebook: CODEBOOK, each }, rollout)).map(({ row }) => row);
  const { checks, figures } = effectGate(copies(10, rows));
  expect([checks.jump_over_dropout_noise.value, figures.median_dropout_js]).toEqual([null, null]);
  expect([figures.median_js_of_control_states, figures.median_replay_js]).toEqual([null, 0]);
});

test("G2 fails if the samples that change are not those with seams", () => {
  const unlinked = withSeams(planted, (row, i) => ((i * 37) % 11) - row.coupled_divergence);
  expect(failing(effectGate(unlinked))).toEqual(["coupled_divergence_with_seam"]);
  expect(effectGate(unlinked, FIRST_RULES).status).toBe("pass");
});

test("with the single-column sampler, G2 can fail but not pass", () => {
  const single = (rows) => effectGate(rows, { ...USUAL_RULES, yRange: 1 });
  const { status, results } = single(planted);
  const open = results.filter((result) => result.status !== "pass").map(({ name }) => name);
  expect([status, open]).toEqual(["undecided", ["origin_change_excess"]]);
  expect(single(blind).status).toBe("fail");
});

test("generated scenes that are over half empty are a reason not to bind, and real ones are not", () => {
  const scene = (generated, empty_columns) => ({ generated, columns: 100, empty_columns });
  expect(emptyReasons([scene(true, 100), scene(true, 0), scene(false, 100)])).toEqual([]);
  expect(emptyReasons([scene(true, 100), scene(true, 54), scene(false, 0)])).toEqual([
    "over half of the generated scenes' columns are empty (77%)",
  ]);
});

test("with too few scenes or states, G2 neither passes nor fails", () => {
  for (const rows of [planted, blind]) {
    expect(effectGate(rows.filter(({ scene }) => scene !== "0")).status).toBe("undecided");
    expect(effectGate(rows.filter(({ x, y }) => x === 1 && y < 25)).status).toBe("undecided");
  }
  expect(effectGate([]).status).toBe("undecided");
});

test("G3 passes only if the features move, and move with the seams", () => {
  const status = (rows) => featureGate(rows, 1e-6).status;
  expect(status(linked())).toBe("pass");
  expect(status(featureRows(planted))).toBe("fail");
  expect(status(withFeatureJs((_, i) => 0.01 * (1 + ((7 * i) % 11))))).toBe("fail");
  expect(status(withFeatureJs((row) => 1e-8 * Math.exp(row.seam_score)))).toBe("fail");
});

test("the model must beat the context-free baseline", () => {
  expect([4.9, 5].map((loss) => fitGate(fit(loss)).status)).toEqual(["pass", "fail"]);
});

test("every verdict is reached, and follows again from the written tables", () => {
  for (const [branch, change] of Object.entries(CHANGES)) {
    const gates = decideGates({ ...PASSING, ...change });
    expect(branchOf(gates)).toBe(branch);
    const files = tableFiles({ ...PASSING, ...change });
    const stored = Object.entries({
      fit: "fit",
      parser: "parser_checks",
      states: "states",
      effects: "effects",
      features: "features",
    })
      .filter(([, file]) => files[`${file}.csv`])
      .map(([name, file]) => [name, fromTable(files[`${file}.csv`])]);
    expect(decideGates(Object.fromEntries(stored))).toEqual(gates);
  }
});

test("the audit stops at a failed G0, G1 or G2, unless told to go past", async () => {
  const rollout = await fullScene(21);
  const scenes = Array.from({ length: 13 }, (_, i) => ({ id: `${i}`, family: `${i}`, rollout }));
  async function gatesRun({ surveyed = survey, effects = planted, pastGates = false }) {
    const values = {
      survey: () => ({ scenes: [], ...surveyed }),
      effects: ({ id }) => ({ rows: effects.filter(({ scene }) => scene === id), jumps: [] }),
    };
    const stage = async ({ name, units }) => units.map(values[name]);
    const run = { stage, memory: { bytes: Infinity } };
    const { tables } = await runAudit(run, randomModel(), scenes, {
      sampler: DEFAULT_SAMPLER,
      pastGates,
    });
    const gates = decideGates(withFeatures(tables, pastGates));
    const branch = branchOf(gates);
    return `${branch}: ${Object.keys(gates).filter((name) => gates[name])}`;
  }
  const brokenParser = { ...survey, parser: [{ ...survey.parser[0], disagreements: 1 }] };
  expect(await gatesRun({})).toBe("premise_holds: G0,G1,G2,G3");
  expect(await gatesRun({ surveyed: brokenParser })).toBe("g0_failed: G0");
  expect(await gatesRun({ surveyed: { ...survey, states: unpair(() => true) } })).toBe(
    "g1_failed: G0,G1",
  );
  expect(await gatesRun({ effects: blind })).toBe("g2_failed: G0,G1,G2");
  expect(await gatesRun({ surveyed: brokenParser, pastGates: true })).toBe(
    "g0_failed: G0,G1,G2,G3",
  );
});
