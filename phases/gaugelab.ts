#!/usr/bin/env bun
/** The `gaugelab` command: `gaugelab phase3e …` is `bun phases/phase3e.ts …`. */
import { version } from "../package.json";
import { main, newProgram, runProgram } from "./run/defining/cli.ts";
import { loadStudy, STUDIES, scriptOf } from "./studies.ts";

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
  return program.addCommand((await import("./verify.ts")).program);
}

if (import.meta.main) {
  const [name, ...args] = process.argv.slice(2);
  if (STUDIES.includes(name)) {
    await main(scriptOf(name), await loadStudy(scriptOf(name)), args);
  } else if (name === "verify") {
    await runProgram((await import("./verify.ts")).program, args);
  } else {
    await runProgram(await overview());
  }
}
