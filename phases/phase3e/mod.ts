/** What only Phase 3E needs. `phases/phase3e.ts` puts it in order. */
export { isPrimary, loadContexts } from "./contexts.ts";
export { gather, judgeAll } from "./findings.ts";
export { FINGERPRINT_FILE, fingerprintLines } from "./geometry/fingerprint.ts";
export { inspect } from "./inspect.ts";
export { gridsTool } from "./locality/grids.ts";
export { locality } from "./locality/study.ts";
export { ORACLES, type OracleOptions, oracleOption, otherThan } from "./oracle/mod.ts";
export { evidenceOf } from "./output/evidence.ts";
export { manifestFields, outcomeOf } from "./output/outcome.ts";
export { DIAGNOSTIC_FILE, diagnosticEvidence, rebuild, upgrade } from "./output/rebuild.ts";
export { RECEIPT_FILE } from "./output/receipt.ts";
export { SEARCH, SPECS, THRESHOLDS } from "./settings.ts";
export { findNeighbors, fingerprintAll, sketchContexts } from "./stages.ts";
