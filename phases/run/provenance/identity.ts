/** What makes two runs the same run, and whether a run binds. */
import { hasTensors, type Plan, type Study } from "../defining/study.ts";
import type { Standing } from "../judging/standing.ts";
import { sha256 } from "../reporting/formats.ts";
import type { Code } from "./code.ts";

/** Of result folders and work folders. New fields do not raise it; a changed meaning would. */
export const FORMAT_VERSION = 1;

/** A GPU rounds in its own way, and so did the reference back end of the first release. */
const DEVICES = { cpu: "a CPU", gpu: "a GPU", reference: "the reference back end" };

/** Two runs with the same identity compute the same bytes. The first three are digests. */
export interface Identity {
  data: string;
  settings: string;
  code: string;
  device: keyof typeof DEVICES;
  /** Absent without tensors, on a GPU, and in work of the first release. */
  arithmetic?: string;
}

function digest(record: Record<string, unknown>): string {
  const keys = Object.keys(record).sort();
  return sha256(JSON.stringify(keys.map((key) => [key, record[key]])));
}

export function identityOf(
  study: Study,
  { inputs, settings }: Pick<Plan, "inputs" | "settings">,
  { sourceHashes, specHashes }: Pick<Code, "sourceHashes" | "specHashes">,
  backend: { name: string; arithmetic?: string } | null,
): Identity {
  const { name, arithmetic } = (hasTensors(study, settings) && backend) || {};
  return {
    data: digest(inputs),
    settings: digest({ study: study.name, settings }),
    code: digest({ ...sourceHashes, ...specHashes }),
    device: name === "gpu" || name === "reference" ? name : "cpu",
    ...(arithmetic && { arithmetic }),
  };
}

/** For instance "other data and code", or "" if there is no difference. */
export function describeDifference(ours: Identity, theirs: Identity): string {
  const parts = (["data", "settings", "code"] as const).filter((key) => ours[key] !== theirs[key]);
  const phrases = parts.length > 0 ? [`other ${parts.join(" and ")}`] : [];
  if (ours.device !== theirs.device) {
    phrases.push(`${DEVICES[theirs.device]}, not ${DEVICES[ours.device]}`);
  }
  if (ours.arithmetic && theirs.arithmetic && ours.arithmetic !== theirs.arithmetic) {
    phrases.push(`${theirs.arithmetic} arithmetic, not ${ours.arithmetic}`);
  }
  return phrases.join(", and ");
}

/** The state of git is a reason of last resort, so that other results do not depend on it. */
export function standingOf({ demo, reasons }: Plan, doubt?: string): Standing {
  if (reasons.length > 0) return { kind: demo ? "demo" : "exploratory", reasons };
  if (demo) return { kind: "demo", reasons: ["the inputs are generated stand-ins"] };
  return doubt ? { kind: "exploratory", reasons: [doubt] } : { kind: "binding", reasons };
}
