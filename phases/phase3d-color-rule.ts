/**
 * Phase 3D with the edit colours taken from a bank of rules; an MLP still learns where to edit.
 * The protocol is specs/phase3d-color-rule.md, its settings are in edit/protocol.ts, and its steps are in
 * edit/study.ts.
 */
import { COLOR_RULE, editStudy } from "./edit/mod.ts";
import { main } from "./run/mod.ts";

const study = editStudy(import.meta.url, COLOR_RULE);
export default study;

if (import.meta.main) await main(import.meta.path, study);
