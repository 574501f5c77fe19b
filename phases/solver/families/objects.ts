/**
 * Object rules: "each object that passes these tests draws this, in that colour". Rules are layers of
 * a decision list, so a move is a copy drawn over an erasure.
 */
import type { Grid } from "../../arc/mod.ts";
import type { Budget } from "../budget.ts";
import { type Family, keepsSize, type Problem, type Proposal } from "../family.ts";
import { describeTable } from "../layers/layer.ts";
import { bitsWhere } from "../lists/bits.ts";
import type { Signed } from "../lists/conditions.ts";
import { growLists, joinCells, targetsOf } from "../lists/decision-list.ts";
import { ACTIONS } from "../scenes/actions/table.ts";
import { ATTRIBUTES } from "../scenes/attributes.ts";
import { type Comparison, describeComparison, passes } from "../scenes/columns.ts";
import { type Ink, ObjectChoices, type ObjectRule } from "../scenes/object-choices.ts";
import { type Scene, SEGMENTATIONS, sceneOf } from "../scenes/scene.ts";
import { describeStamp, stampOf } from "../scenes/stamps.ts";
import { distinct, hashOf, NONE, named } from "../tools.ts";

interface ObjectRules {
  /** From the top down. */
  readonly layers: readonly ObjectRule[];
  /** Whether they are drawn on a blank grid and not on the input. */
  readonly onBlank: boolean;
}

/** A segmentation that finds more objects than this in one grid is not how the task is meant. */
const MOST_OBJECTS = 100;
const BLANK_BITS = 4;

function search(problem: Problem, budget: Budget): Proposal<ObjectRules>[] {
  if (!keepsSize(problem)) return [];
  const inputs = problem.demonstrations.map(({ input }) => input);
  const targets = targetsOf(problem.demonstrations);
  const before = joinCells(inputs);
  const ownersOf = (segmentation: string) =>
    inputs.map((input) => hashOf(sceneOf(input, segmentation).owners)).join();
  const segmentations = distinct(Object.keys(SEGMENTATIONS), ownersOf).filter((segmentation) =>
    inputs.every((input) => sceneOf(input, segmentation).objects.length <= MOST_OBJECTS),
  );

  using disposables = new DisposableStack();
  const preparing = budget.part(0.7);
  const all = segmentations.map((segmentation, i) =>
    disposables.use(
      new ObjectChoices(
        segmentation,
        problem.demonstrations,
        targets,
        preparing.part(1 / Math.min(3, segmentations.length - i)),
      ),
    ),
  );

  const isErased = before.some((color, i) => color && !targets.colors[i]);
  return (isErased ? [false, true] : [false]).flatMap((onBlank) => {
    const part = budget.part(isErased && !onBlank ? 0.6 : 1);
    const wanted = bitsWhere(targets.size, (i) => targets.colors[i] !== (onBlank ? 0 : before[i]));
    const choices = (position: Parameters<ObjectChoices["choices"]>[0]) =>
      all.flatMap((ofSegmentation) => ofSegmentation.choices(position, part));
    return growLists({ targets, cells: targets.all, wanted, choices, widths: [1, 3, 9] }, part).map(
      ({ rule, bits }) => ({
        rule: { layers: rule, onBlank },
        bits: bits + (onBlank ? BLANK_BITS : 0),
      }),
    );
  });
}

/** The colour in which an object draws: undefined for the stroke's own, and NONE for nothing. */
function inkOf(ink: Ink, scene: Scene, index: number): number | undefined {
  if (ink === "as drawn" || typeof ink === "number") return ink === "as drawn" ? undefined : ink;
  const value = named(ATTRIBUTES, ink.attribute).of(scene)[index];
  return ink.table ? (ink.table[value] ?? NONE) : value;
}

function drawLayer(
  { notion: segmentation, where, action, ink, behind }: ObjectRule,
  input: Grid,
  canvas: Grid,
): Grid {
  const scene = sceneOf(input, segmentation);
  const cells = canvas.cells.slice();
  const isMet = (test: Signed<Comparison>, index: number) =>
    passes(test, named(ATTRIBUTES, test.name).of(scene)[index]);
  for (const object of scene.objects.filter(({ index }) =>
    where.every((test) => isMet(test, index)),
  )) {
    const color = inkOf(ink, scene, object.index);
    if (color === NONE) continue;
    const stroke =
      typeof action === "string"
        ? named(ACTIONS, action).draw(object, scene)
        : stampOf(action, object, scene);
    for (const mark of stroke ?? [])
      if (!behind || !input.cells[mark >> 4]) cells[mark >> 4] = color ?? mark & 15;
  }
  return { ...canvas, cells };
}

/** The output as it is built up, from the backdrop to the top layer. */
function buildUp({ layers, onBlank }: ObjectRules, input: Grid): Grid[] {
  const stages = [onBlank ? { ...input, cells: input.cells.map(() => 0) } : input];
  for (const layer of layers.toReversed())
    stages.push(drawLayer(layer, input, stages[stages.length - 1]));
  return stages;
}

function describeRule({ notion: segmentation, where, action, ink, behind }: ObjectRule): string {
  const who = `each ${segmentation}${where.length ? ` with ${where.map(describeComparison).join(" and ")}` : ""}`;
  const what = typeof action === "string" ? action : describeStamp(action);
  const how =
    typeof ink !== "object"
      ? ink === "as drawn"
        ? ""
        : `, in colour ${ink}`
      : ink.table
        ? `, coloured by its ${ink.attribute} (${describeTable(ink.table)})`
        : `, in its ${ink.attribute}`;
  return `${who} draws ${what}${how}${behind ? ", on empty cells only" : ""}`;
}

/** Rules for objects. */
export const objects: Family<ObjectRules> = {
  name: "objects",
  search,
  apply: (rule, input) => buildUp(rule, input).at(-1),
  describe: ({ layers, onBlank }) => [
    `start from ${onBlank ? "a blank grid" : "the input"}`,
    ...layers.toReversed().map(describeRule),
  ],
  steps: (rule, input) =>
    buildUp(rule, input)
      .slice(1, -1)
      .map((grid, i) => ({ label: `after layer ${i + 1}`, grid })),
};
