/** Cheap facts about a problem, for the guide. None depends on the colours' names or on a turn. */
import type { Grid, Pair } from "../../arc/mod.ts";
import {
  colorCounts,
  makeGrid,
  palette,
  sameGrid,
  sameShape,
  transform,
  wrongCells,
} from "../../arc/mod.ts";
import type { Problem } from "../family.ts";
import { isSolid, roomAround } from "../scenes/attributes.ts";
import { sceneOf } from "../scenes/scene.ts";
import { count, log2, sum } from "../tools.ts";

const share = <T>(items: readonly T[], test: (item: T) => unknown) =>
  count(items, test) / (items.length || 1);
const scale = (count: number) => log2(1 + count) / 6;

function ofGrid(grid: Grid): number[] {
  const [patches, clumps] = ["patch", "clump"].map((kind) => sceneOf(grid, kind).objects);
  return [
    scale(grid.cells.length) / 1.6,
    1 - colorCounts(grid)[0] / grid.cells.length,
    palette(grid).length / 8,
    scale(patches.length),
    share(patches, ({ cells }) => cells.length === 1),
    share(patches, (patch) => patch.cells.length > 1 && isSolid(patch)),
    share(clumps, ({ accent }) => accent >= 0),
    +(sceneOf(grid, "panel").objects.length > 1),
    share(["reflect_h", "reflect_v"] as const, (flip) => sameGrid(grid, transform(grid, flip))),
  ];
}

function ofChanges({ input, output }: Pair): number[] {
  const changed = wrongCells(input, output);
  const changes = makeGrid(input, () => 0);
  for (const cell of changed) changes.cells[cell] = 1;
  const [areas, patches] = [sceneOf(changes, "patch"), sceneOf(input, "patch").objects];
  return [
    +sameShape(input, output),
    scale(changed.length),
    share(changed, (i) => !input.cells[i]),
    share(changed, (i) => !output.cells[i]),
    new Set(changed.map((i) => output.cells[i])).size / 4,
    scale(areas.objects.length),
    share(areas.objects, (it) => it.cells.length === Math.max(3, it.height, it.width)),
    share(areas.objects, isSolid),
    share(areas.objects, (area) => roomAround(area, areas).includes(0)),
    share(patches, ({ cells }) => cells.every((i) => changes.cells[i])),
    share(patches, ({ cells }) => cells.some((i) => changes.cells[i])),
  ];
}

function ofPair(pair: Pair): number[] {
  const { input, output } = pair;
  const shapes = new Set(sceneOf(input, "patch").objects.map(({ shape }) => shape));
  const divides = (a: Grid, b: Grid) =>
    +(!sameShape(a, b) && b.height % a.height === 0 && b.width % a.width === 0);
  return [
    ...ofGrid(input),
    ...ofGrid(output),
    ...ofChanges(pair),
    +(output.cells.length < input.cells.length),
    divides(input, output),
    divides(output, input),
    +palette(output).some((color) => !input.cells.includes(color)),
    +palette(input).some((color) => !output.cells.includes(color)),
    +(colorCounts(input).slice(1).join() === colorCounts(output).slice(1).join()),
    share(sceneOf(output, "patch").objects, ({ shape }) => shapes.has(shape)),
  ];
}

/** Numbers from about 0 to 1. Most are means over the demonstrations. */
export function factsOf({ demonstrations }: Problem): number[] {
  const each = demonstrations.map(ofPair);
  const palettes = new Set(demonstrations.map(({ input }) => palette(input).join()));
  return [
    ...each[0].map((_, fact) => sum(each, (facts) => facts[fact]) / each.length),
    scale(demonstrations.length),
    +(palettes.size === 1),
    +demonstrations.every(({ output }) => sameShape(output, demonstrations[0].output)),
  ];
}
