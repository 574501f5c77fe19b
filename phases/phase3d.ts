/**
 * Phase 3D: one MLP learns where to edit a baseline grid, and another learns the colours.
 * The protocol is specs/phase3d.md, its settings are in edit/protocol.ts, and its steps are in
 * edit/study.ts.
 */
import { editStudy, STRUCTURED_EDIT } from "./edit/mod.ts";
import { main } from "./run/mod.ts";

const study = editStudy(import.meta.url, STRUCTURED_EDIT);
export default study;

if (import.meta.main) await main(import.meta.path, study);
