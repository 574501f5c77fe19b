/** A representation of one's own, put to Branch E's test: each grid as a list of coloured boxes. */
import { type Box, components, type Grid, makeGrid } from "./arc/mod.ts";
import { type Arm, branchE, checkBlindness } from "./branch-e/mod.ts";
import { main } from "./run/mod.ts";

function encode(grid: Grid) {
  const objects = components(grid, { byColor: true }).map(({ box, color }) => ({ ...box, color }));
  return { height: grid.height, width: grid.width, objects };
}

type Code = ReturnType<typeof encode>;

const covers = ({ top, left, height, width }: Box, y: number, x: number) =>
  y >= top && y < top + height && x >= left && x < left + width;

/** Fills each box, the later over the earlier. */
const decode = (code: Code): Grid =>
  makeGrid(code, (y, x) => code.objects.findLast((box) => covers(box, y, x))?.color ?? 0);

const boxes: Arm<{ input: Code; output: Code }[]> = {
  sees: "each object's box and colour",
  view: (pairs) =>
    pairs.map(({ input, output }) => ({ input: encode(input), output: encode(output) })),
  reconstruct: (view) =>
    view.map(({ input, output }) => ({ input: decode(input), output: decode(output) })),
};

const study = branchE(import.meta.url, { boxes });
export default study;

if (import.meta.main) {
  await checkBlindness(boxes);
  await main(import.meta.path, study);
}
