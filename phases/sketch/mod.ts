/** What only Phase 3E needs. `phases/phase3e.ts` puts it in order. */
export { isPrimary, seal } from "./barrier.ts";
export { judgeAll } from "./findings.ts";
export { fingerprintLines } from "./geometry/fingerprint.ts";
export { FACET_NAMES } from "./oracle/oracle.ts";
export { fiberTables } from "./output/fiber-tables.ts";
export { oracleTables } from "./output/oracle-tables.ts";
export { makeReceipt, RECEIPT_FILE } from "./output/receipt.ts";
export { rederive } from "./output/rederive.ts";
export { report } from "./output/report.ts";
export { adjudication, terminalLines } from "./output/text.ts";
export { THRESHOLDS } from "./settings.ts";
export { findNeighbors, fingerprintAll, sketchContexts } from "./stages.ts";
