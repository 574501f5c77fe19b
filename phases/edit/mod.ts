/** The Phase 3D pipeline, and what it takes to try an arm or a family of one's own. */
export { selectBaseline } from "./baseline.ts";
export { gridFromKey, gridOf, type Mask, maskOf, perCell } from "./cells.ts";
export { colorBank } from "./color/bank.ts";
export { COLOR_FAMILIES, type ColorFamily } from "./color/families.ts";
export { maskBank } from "./mask/bank.ts";
export { MASK_FAMILIES, type MaskFamily } from "./mask/families.ts";
export type { Canvas, Example } from "./problem.ts";
export { COLOR_RULE, MASK_TARGET, type Protocol, STRUCTURED_EDIT } from "./protocol.ts";
export { editStudy } from "./study.ts";
