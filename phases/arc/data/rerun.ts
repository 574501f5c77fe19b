/** The command that an ARC study's report gives, made from what the result records. */
import type { Standing } from "../../run/mod.ts";
import { nameOfRegister, type RegisterEntry } from "../register.ts";
import { OTHER_REGISTER, OTHER_TASKS } from "./load.ts";

/**
 * For `reportPage`: the study's `command`, followed by the options that choose these tasks. They
 * are the same however the tasks were given, so the page is too.
 */
export function arcRerun(
  command: readonly string[],
  register: readonly RegisterEntry[],
  { kind, reasons }: Standing,
): { rerun: string[]; rerunNote: string } {
  const name = nameOfRegister(register);
  const isExpanded = name === "expanded";
  const isListed = !isExpanded && (reasons.includes(OTHER_REGISTER) || (kind !== "demo" && !name));
  const isOwn = kind !== "demo" && (isListed || reasons.includes(OTHER_TASKS));
  const data = isOwn ? ["--data", "TASKS"] : kind === "demo" ? [] : ["--download"];
  const list = isExpanded
    ? ["--register", "expanded"]
    : isListed
      ? ["--register", "split.csv"]
      : [];
  const instead = command.includes("--tasks") ? " and leave out --tasks" : "";
  const notes = [
    kind === "demo" &&
      !isListed &&
      `It repeats the demo: for the real puzzles, add --download${instead}.`,
    isOwn && "TASKS stands for your copy of the tasks.",
    isListed && "split.csv lists the tasks: copy it from beside this page.",
    data[0] === "--download" &&
      "It fetches ARC-AGI-2. If you have a copy, give --data PATH in place of --download.",
  ];
  return { rerun: [...command, ...data, ...list], rerunNote: notes.filter(Boolean).join(" ") };
}
