#!/usr/bin/env bun
/** The `gaugelab` command: `gaugelab phase3e …` is `bun phases/phase3e.ts …`. */
import { version } from "../package.json";
import { main, newProgram, runProgram } from "./run/cli.ts";
import { loadStudy, STUDIES, scriptOf } from "./studies.ts";

const TOOLS = new Map([
  ["new", () => import("./new.ts")],
  ["publish", () => import("./publish.ts")],
  ["verify", () => import("./verify.ts")],
]);

/** Only this loads every study, and only to list it. */
async function overview() {
  const program = newProgram("gaugelab")
    .description("Runs pre-registered machine-learning studies. Results go to ./results.")
    .version(version)
    .addHelpText(
      "after",
      "\nStart with `gaugelab phase3e`; `gaugelab <command> --help` tells more.",
    )
    .helpCommand(false);
  for (const name of STUDIES) {
    program.command(name).description((await loadStudy(scriptOf(name))).description);
  }
  for (const load of TOOLS.values()) program.addCommand((await load()).program);
  return program;
}

if (import.meta.main) {
  const [name, ...args] = process.argv.slice(2);
  const tool = TOOLS.get(name);
  if (STUDIES.includes(name)) {
    await main(scriptOf(name), await loadStudy(scriptOf(name)), args);
  } else if (tool) {
    await runProgram((await tool()).program, args);
  } else {
    await runProgram(await overview());
  }
}
