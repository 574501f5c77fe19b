/** Whether a result counts as the pre-registered one, and if not, why not. */
export interface Standing {
  kind: "binding" | "demo" | "exploratory";
  reasons: string[];
  /** Those that the study declared when it ran. */
  amendments?: readonly string[];
}
