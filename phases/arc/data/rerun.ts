/** The options that choose an ARC study's tasks, for the command in its report. */
import { type Report, type RerunCommand, type Standing, yourCopy } from "../../run/mod.ts";
import { nameOfRegister, type RegisterEntry } from "../register.ts";
import { OTHER_REGISTER, OTHER_TASKS } from "./load.ts";

/** They follow the study's own `command`, and are the same however the tasks were given. */
export function arcRerun(
  command: RerunCommand,
  register: readonly RegisterEntry[],
  { kind, reasons }: Standing,
): Pick<Report, "rerun" | "rerunNote"> {
  const [name, isDemo] = [nameOfRegister(register), kind === "demo"];
  const isListed = name !== "expanded" && (reasons.includes(OTHER_REGISTER) || (!isDemo && !name));
  const isOwn = !isDemo && (isListed || reasons.includes(OTHER_TASKS));
  const download = !isDemo && !isOwn;
  const list = isListed ? "split.csv" : name === "expanded" && name;
  const isNarrowed = command.some((part) => typeof part !== "string" && part.tasks);
  const instead = isNarrowed ? " and leave out --tasks" : "";
  const notes = [
    isDemo && !isListed && `It repeats the demo: for the real puzzles, add --download${instead}. `,
    isListed && "split.csv lists the tasks: copy it from beside this page. ",
    download &&
      "It fetches ARC-AGI-2. If you have a copy, give --data PATH in place of --download.",
  ];
  return {
    rerun: [...command, { data: isOwn && yourCopy("tasks"), download, register: list }],
    rerunNote: notes.filter(Boolean).join("").trim(),
  };
}
