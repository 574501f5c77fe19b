export * from "./needs.ts";
export * from "./scripts.ts";
