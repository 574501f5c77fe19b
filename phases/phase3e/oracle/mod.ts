/** The two oracles, and the option that chooses one. */
import { Option } from "commander";
import type { Oracle } from "./oracle.ts";
import { published } from "./published/oracle.ts";
import { strict } from "./strict/oracle.ts";

export const ORACLES: Record<Oracle["name"], Oracle> = { published, strict };

export function oracleOption(): Option {
  return new Option("--oracle <name>", "whose tests label each context's kind of rule")
    .choices(Object.keys(ORACLES))
    .default(published.name);
}

/** The one that a run did not choose. */
export function otherThan(oracle: Oracle): Oracle {
  return oracle === published ? strict : published;
}

export interface OracleOptions {
  oracle: Oracle["name"];
}

/** The option that chooses an oracle in a command, unless it is the default. */
export const oracleChoice = (oracle: Oracle) => ({ oracle: oracle !== published && oracle.name });
