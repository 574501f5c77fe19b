/**
 * An idea tried on the Phase 3D pipeline without changing it: one more arm and one more mask
 * family. Copy this file, and run it with --dev to leave the held-out lanes unspent.
 */
import { sparseVector } from "../engine/mod.ts";
import { type Arm, cellAt, colorCounts, makeGrid, transform } from "./arc/mod.ts";
import { editStudy, MASK_FAMILIES, MASK_TARGET, type MaskFamily, maskBank } from "./edit/mod.ts";
import { main } from "./run/mod.ts";

/** An arm that knows only how much of the grid each colour covers. */
const colorShares: Arm = {
  vector: (grid) => sparseVector(colorCounts(grid).map((count) => count / grid.cells.length)),
  distance: (a, b) => Math.abs(a.cells.length - b.cells.length) / 900,
};

/** A family that edits the empty cells whose mirror image is coloured. */
const mirrorGaps: MaskFamily = {
  name: "mirror_gap_mask",
  predict(_examples, { baseline }) {
    const mirror = transform(baseline, "reflect_h");
    const isGap = (y: number, x: number) => !cellAt(baseline, y, x) && cellAt(mirror, y, x);
    return { left_right: makeGrid(baseline, (y, x) => (isGap(y, x) ? 1 : 0)) };
  },
};

const study = editStudy(import.meta.url, {
  ...MASK_TARGET,
  name: "phase3d-example",
  title: "Phase 3D with a colour-share arm and a mirror mask",
  bindingPath: "results/phase3d-example",
  arms: { ...MASK_TARGET.arms, color_shares: colorShares },
  mask: maskBank([...MASK_FAMILIES, mirrorGaps]),
});
export default study;

if (import.meta.main) await main(import.meta.path, study);
