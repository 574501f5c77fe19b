/** Gates, incompatibility and branches, on planted sketches. */
import { describe, expect, test } from "bun:test";
import { BRANCHES, judge } from "../../phases/phase3e/judge/branches.ts";
import { findCollisions } from "../../phases/phase3e/judge/evidence.ts";
import { compareSketches } from "../../phases/phase3e/judge/incompatibility.ts";
import { ORACLES } from "../../phases/phase3e/oracle/mod.ts";
import { FACET_NAMES, vocabulary } from "../../phases/phase3e/oracle/sketch.ts";
import { jointStatus } from "../../phases/run/mod.ts";
import { grid } from "./planted.ts";

const { published, strict } = ORACLES;

/** Puts each label in its facet, and `unknown` in the rest. */
function sketchOf(text) {
  const entries = FACET_NAMES.map((facet) => {
    const labels = text.split(" ").filter((label) => vocabulary(facet).includes(label));
    return [facet, labels.length > 0 ? labels : ["unknown"]];
  });
  return Object.fromEntries(entries);
}

const RICH = "shape_preserved palette_preserved object_created local_patch";
const OPPOSITE = "shape_cropped palette_color_added object_removed shape_level";
const THIN = "shape_preserved palette_preserved object_created";
/** Four informative facets, but only one concrete besides `object_relation`. */
const RESTATED = "shape_preserved palette_other object_created scope_other";

/** Twenty contexts: five tasks of three LODO contexts and one test context. */
function evidence({ labels = () => RICH, prior = () => "objectness", solved = 0, ...rest } = {}) {
  const contexts = Array.from({ length: 20 }, (_, i) => ({
    id: `c${i}`,
    lane: i % 4 === 3 ? "pttest" : "test_lodo",
    split: "test",
    taskId: `t${i >> 2}`,
    prior: prior(i),
    sketch: sketchOf(labels(i)),
  }));
  const lookups = contexts.map(({ id }, i) => ({ id, solved: i < solved }));
  return {
    oracle: strict,
    contexts,
    lookups,
    neighbors: [],
    nearPairs: [],
    collisions: [],
    ...rest,
  };
}

const first = (count, text) => (i) => (i < count ? text : RICH);
const branchOf = (changes) => judge(evidence(changes)).branch.name.replace(/^.*v2_/, "");
const close = (count, distance) =>
  Array.from({ length: 3 * count }, (_, n) => ({ from: `c${n % count}`, to: "c19", distance }));
const collisions = [{ from: "c0", to: "c4", inRepresentation: false }];
const nearPairs = [{ from: "c0", to: "c4", distance: 0.05 }];

test("all seven branches are reached, each ahead of those after it", () => {
  const labels = (i) => [OPPOSITE, RICH, RICH, RICH, RICH][i] ?? RICH;
  const steps = [
    {},
    { neighbors: close(10, 0.05) },
    { nearPairs, labels },
    { collisions },
    { labels: (i) => (i >= 15 ? THIN : labels(i)) },
    { labels: (i) => (i >= 15 ? THIN : i >= 13 ? RESTATED : labels(i)) },
    { solved: 5 },
  ];
  const reached = steps.map((_, n) => judge(evidence(Object.assign({}, ...steps.slice(0, n + 1)))));
  expect(reached.map(({ branch }) => branch)).toEqual(BRANCHES.toReversed());
});

describe("each threshold holds at its edge, and fails just past it", () => {
  const extras = [
    ...vocabulary("symmetry_relation").slice(0, 6),
    ...vocabulary("completion_relation"),
  ];
  const varied = (count) => (i) => `${RICH} ${extras[i % count]}`;
  const twoPriors = (i) => (i < 4 ? "counting" : "objectness");
  const edges = [
    ["vacuous", { labels: first(4, THIN) }, { labels: first(5, THIN) }],
    [
      "vacuous",
      { labels: first(1, THIN), prior: twoPriors },
      { labels: first(2, THIN), prior: twoPriors },
    ],
    [
      "vacuous",
      { labels: first(1, THIN), prior: twoPriors },
      { labels: (i) => (i === 3 ? THIN : RICH), prior: twoPriors },
    ],
    ["prior_laundering", { labels: first(2, RESTATED) }, { labels: first(3, RESTATED) }],
    ["prior_laundering", { prior: () => "physics" }, { prior: () => "local_patch" }],
    ["solver_leakage", { solved: 4 }, { solved: 5 }],
    ["solver_leakage", { labels: varied(12) }, { labels: varied(13) }],
    ["fiber_locality_positive", { neighbors: close(9, 0.05) }, { neighbors: close(10, 0.05) }],
    ["fiber_locality_positive", { neighbors: close(10, 0.0501) }, { neighbors: close(10, 0.05) }],
    ["fiber_locality_positive", { neighbors: close(10, 0).slice(1) }, { neighbors: close(10, 0) }],
  ];
  edges.forEach(([branch, before, after], n) => {
    test(`${branch} ${n}`, () => {
      expect([before, after].map(branchOf)).toEqual(["deferred_sparse_fibers", branch]);
    });
  });
});

test("anything but the fixed labels is a leak", () => {
  for (const extra of [{ shape_relation: ["shape_7x3"] }, { target_hash: ["ab12"] }]) {
    const planted = evidence();
    Object.assign(planted.contexts[0].sketch, extra);
    expect(judge(planted).branch.name).toBe("phase3e_oracle_v2_solver_leakage");
  }
});

test("laundering counts facets, not labels", () => {
  const labels = () => `${RESTATED} shape_padded shape_transposed`;
  expect(branchOf({ labels })).toBe("prior_laundering");
});

test("a share of nothing is not applicable, and fails no gate", () => {
  const { gates, branch } = judge(evidence({ labels: () => THIN, prior: () => null }));
  expect(jointStatus(gates.anti_prior_laundering)).toBe("not applicable");
  expect(gates.anti_vacuity.map(({ figure }) => figure)).toEqual([1, null, null]);
  expect(branch.name).toBe("phase3e_oracle_v2_vacuous");
});

describe("incompatibility", () => {
  function verdict(a, b, distance = 0.05) {
    const [x, y] = [a, b].map((text) => ({ sketch: sketchOf(text) }));
    const { incompatible, hardPairs } = compareSketches(x, y, distance);
    expect(compareSketches(y, x, distance).incompatible).toBe(incompatible);
    return incompatible && hardPairs.join();
  }

  test("four disjoint facets, within the radius, both non-vacuous", () => {
    expect(verdict(RICH, OPPOSITE)).toBe("");
    expect(verdict(RICH, OPPOSITE, 0.0501)).toBe(false);
    expect(verdict(RICH, `${OPPOSITE} local_patch`)).toBe(false);
    expect(verdict(RICH, `${OPPOSITE.replace("shape_level", "")} by_color`)).toBe(false);
    expect(verdict(`${RICH} symmetry_completion`, THIN)).toBe(false);
  });

  const counted = "shape_constructed_from_count palette_other object_other count_cells";
  const hardPairs = {
    count_vs_symmetry: [
      "shape_padded count_cells by_size global_count",
      "shape_preserved palette_other reflect global_symmetry",
      "shape_padded",
    ],
    constructed_vs_extracted: [
      counted,
      "shape_extracted_from_object palette_other object_selected compare_cardinalities",
      "count_cells",
    ],
    symmetry_completion_vs_no_symmetry: [`${RICH} symmetry_completion`, RICH, "symmetry_other"],
    template_vs_local_scope: [`${RICH} complete_global_template`, RICH, "global_pattern"],
  };
  for (const [name, [a, b, cure]] of Object.entries(hardPairs)) {
    test(name, () => expect([verdict(a, b), verdict(a, `${b} ${cure}`)]).toEqual([name, false]));
  }
});

test("collisions need different targets; representation collisions, different identities", () => {
  const found = findCollisions([
    { id: "a", identity: "x", target: grid("10") },
    { id: "b", identity: "x", target: grid("10") },
    { id: "c", identity: "x", target: grid("01") },
    { id: "d", identity: "y", target: grid("10") },
    { id: "e", identity: "y", target: grid("11") },
  ]);
  const written = found.map((one) => `${one.from}${one.to} ${one.inRepresentation}`);
  expect(written).toEqual(["ac false", "bc false", "de true"]);
});

const sameTarget = (a, b) => a.target === b.target;
const lookedUp = [
  { id: "d", sketch: sketchOf(`${RICH} by_size`), target: 1 },
  { id: "c", sketch: sketchOf(RICH), target: 2 },
  { id: "b", sketch: sketchOf(RICH), target: 1 },
  { id: "a", sketch: sketchOf(OPPOSITE), target: 3 },
];

test("the strict lookup leaves the context out, and breaks ties by id", () => {
  const found = strict.lookUp(lookedUp, sameTarget);
  const written = found.map(
    ({ id, source, solved }) => `${id}${source.nearest_context_id} ${solved}`,
  );
  expect(written).toEqual(["ab false", "bc false", "cb false", "db true"]);
  expect(found[3].source.jaccard_distance).toBeCloseTo(1 - 8 / 10);
});

describe("where the published formulas differ", () => {
  const both = (changes) =>
    [strict, published].map((oracle) => judge(evidence({ ...changes, oracle })));
  const branches = (changes) =>
    [strict, published].map((oracle) => branchOf({ ...changes, oracle }));

  test("a group of one sketch is solved if it has one target, as a group of one does", () => {
    const twin = { ...lookedUp[3], id: "e" };
    const found = published.lookUp([...lookedUp, twin], sameTarget);
    const written = found.map(({ id, solved, findsItself }) => `${id} ${solved} ${findsItself}`);
    expect(written).toEqual([
      "d true true",
      "c false false",
      "b false false",
      "a true false",
      "e true false",
    ]);
  });

  test("…_other labels count against laundering", () => {
    expect(branches({ labels: () => RESTATED })).toEqual([
      "prior_laundering",
      "deferred_sparse_fibers",
    ]);
  });

  test("a leak is three digits or no text, and is sought in the validation lanes too", () => {
    const leaks = (label) =>
      published.leaks({ sketch: { ...sketchOf(RICH), rule_scope: [label] } });
    expect(["at_12", "at_123", 7].map(leaks)).toEqual([false, true, true]);
    const wider = [{ sketch: { ...sketchOf(RICH), rule_scope: ["at_123"] } }];
    expect(branches({ wider })).toEqual(["deferred_sparse_fibers", "solver_leakage"]);
  });

  test("one close neighbour passes fidelity, and rates are over the close ones", () => {
    const neighbors = [0.05, 0.3, 0.3].map((distance, i) => ({
      from: "c0",
      to: `c${4 + i}`,
      distance,
    }));
    const prior = (i) => (i < 5 ? "objectness" : "counting");
    const found = both({ neighbors, prior, labels: first(1, OPPOSITE) }).map(({ certificate }) => [
      certificate.fidelityPassFraction,
      certificate.localIncompatibilityRate,
      certificate.locality[0].samePriorShare,
      certificate.locality[1].incompatibleShare,
    ]);
    expect(found).toEqual([
      [0, null, 1 / 3, null],
      [1 / 20, 1, 1, 0],
    ]);
  });

  test("Jaccard tokens leave out none and unknown", () => {
    expect([strict, published].map(({ tokens }) => tokens(sketchOf(RICH)).length)).toEqual([9, 4]);
  });
});
