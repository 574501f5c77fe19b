export type { Opening } from "./report.ts";
