/** What the ARC studies share: grids, tasks, the register, contexts and features. */
export * from "./arms.ts";
export * from "./components.ts";
export * from "./context.ts";
export * from "./data/load.ts";
export * from "./drawing.ts";
export * from "./features.ts";
export * from "./grid.ts";
export * from "./register.ts";
export * from "./signature.ts";
export * from "./symmetry.ts";
export * from "./task.ts";
