// Held-out figures and their intervals, from planted measurements of several training seeds.

import { expect, test } from "bun:test";
import { Generator } from "../../engine/mod.ts";
import { compare, estimate, pooled } from "../../phases/chart/outcomes/estimate.ts";
import { pack } from "../../phases/chart/outcomes/evidence.ts";
import { ablationChecks, heldOutEstimates, methodOf } from "../../phases/chart/outcomes/tuning.ts";
import { checkOf, REQUIREMENTS } from "../../phases/chart/outcomes/verdict.ts";

/** An arm with one `[at origin changes, at stable steps]` divergence for each seed, on 12 scenes. */
function planted(arm, seeds) {
  const random = new Generator(arm);
  const state = (originChange, value) => {
    return { context: 1, occupancy: 1, distance: 1, originChange, value };
  };
  const scene = (levels) => {
    const [change, stable] = levels.map((level) => level + 0.001 * random.uniform());
    const sums = { js: change + stable, nll: change + stable, entropy: 0, coupled: change };
    return { ...sums, slots: 2, changes: 1, states: [state(true, change), state(false, stable)] };
  };
  return seeds.map((levels, seed) => {
    const heldOut = Array.from({ length: 12 }, () => scene(levels));
    return { arm, seed, packed: pack({ heldOut, generated: [] }) };
  });
}

const thrice = (levels) => [levels, levels, levels];

function status(figure, seeds) {
  const arms = [planted("chart_event", seeds), planted("rdrop", thrice([0.4, 0.2]))];
  const [ours, theirs] = arms.map((arm) => heldOutEstimates(arm.map(({ packed }) => packed)));
  const need = REQUIREMENTS.find((one) => one.figure === figure && one.against === "rdrop");
  return checkOf(need, compare(figure, ours, "rdrop", theirs)).status;
}

test("a gain that every seed has is shown, and the same gain from one seed alone is not", () => {
  expect(status("event_js", thrice([0.35, 0.15]))).toBe("met");
  const lucky = [[0.25, 0.05], ...thrice([0.4, 0.2]).slice(1)];
  expect(status("event_js", lucky)).toBe("open");
});

test("coupled divergence and localisation take a gain at origin changes, and no other", () => {
  const figures = ["coupled_divergence", "event_js_excess"];
  const statuses = (levels) => figures.map((figure) => status(figure, thrice(levels)));
  expect(statuses([0.3, 0.2])).toEqual(["met", "met"]);
  expect(statuses([0.3, 0.09])).toEqual(["met", "missed"]);
  expect(statuses([0.41, 0.1])).toEqual(["missed", "missed"]);
});

test("each seed's generated scenes are resampled within it", () => {
  const totals = [0, 10, 20].flatMap((level) => [0, 1, 2, 3].map((i) => [level + i / 10, 1]));
  const seeds = { count: 3, shareScenes: false };
  const found = estimate({ ...pooled(totals), seeds });
  expect([found.clusters, found.value]).toEqual([12, expect.closeTo(10.15)]);
  // Some draws are of the first seed thrice, and some of the last.
  const ends = [Math.min(...found.replicates), Math.max(...found.replicates)];
  expect(ends).toEqual([expect.closeTo(0.15, 0), expect.closeTo(20.15, 0)]);
});

test("the feature loss stays only if G3 passes and it beats the event loss alone", () => {
  const method = (G3, levels) => {
    const systems = [
      ...planted("chart_event", thrice([0.4, 0.2])),
      ...planted("chart_event_feature", thrice(levels)),
    ];
    return methodOf({ G3: { status: G3 } }, ablationChecks({ systems }));
  };
  expect(method("pass", [0.3, 0.1])).toBe("chart_event_feature");
  expect(method("pass", [0.4, 0.2])).toBe("chart_event");
  expect(method("fail", [0.3, 0.1])).toBe("chart_event");
});
