/** Nearest-neighbour voting among conditioning cells, by position and surroundings. */
import { mean } from "../../run/mod.ts";
import { centre, patchAt, perCell } from "../cells.ts";
import { mappedInput } from "../keys.ts";
import type { Canvas, Example } from "../problem.ts";

const VOTERS = 5;

type Site = { y: number; x: number; patches: number[] };

function sites(canvas: Canvas): Site[] {
  const { height, width } = canvas.baseline;
  const input = mappedInput(canvas);
  return perCell(canvas.baseline, (y, x) => ({
    y: centre(y, height),
    x: centre(x, width),
    patches: [...patchAt(input, y, x), ...patchAt(canvas.baseline, y, x)],
  }));
}

function positionDistance(a: Site, b: Site): number {
  return Math.sqrt((a.y - b.y) * (a.y - b.y) + (a.x - b.x) * (a.x - b.x));
}

function patchDistance(a: Site, b: Site): number {
  let differing = 0;
  for (let i = 0; i < a.patches.length; i++) if (a.patches[i] !== b.patches[i]) differing++;
  return differing / a.patches.length;
}

/** For each cell of the canvas, the share of its nearest conditioning cells that were edited. */
export function editVotes(examples: readonly Example[], canvas: Canvas): number[] {
  const known = examples.flatMap((example) => sites(example.canvas));
  const edited = examples.flatMap((example) => [...example.edits.cells]);

  return sites(canvas).map((site) => {
    const nearest: { distance: number; vote: number }[] = [];
    let toBeat = Infinity;
    for (let index = 0; index < known.length; index++) {
      // Most cells are out on position alone, which spares comparing their patches.
      const position = positionDistance(site, known[index]);
      if (position >= toBeat) continue;
      const distance = position + patchDistance(site, known[index]);
      if (distance >= toBeat) continue;
      nearest.push({ distance, vote: edited[index] });
      nearest.sort((a, b) => a.distance - b.distance).splice(VOTERS);
      if (nearest.length === VOTERS) toBeat = nearest[VOTERS - 1].distance;
    }
    return mean(nearest.map(({ vote }) => vote)) ?? 0;
  });
}
