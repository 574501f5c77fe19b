/**
 * Phase 3D with both the edit mask and the edit colours taken from banks of candidates.
 * The protocol is specs/phase3d-mask-target.md, its settings are in edit/protocol.ts, and its steps are in
 * edit/study.ts.
 */
import { editStudy, MASK_TARGET } from "./edit/mod.ts";
import { main } from "./run/mod.ts";

const study = editStudy(import.meta.url, MASK_TARGET);
export default study;

if (import.meta.main) await main(import.meta.path, study);
