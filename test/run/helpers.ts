import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFiles } from "../../phases/run/executing/folder.ts";
import { ROOT, stableHashes, start, tempFolder } from "../support/mod.ts";

export const TOY = join(ROOT, "test/run/toy.ts");

/** A folder in which to run the toy study, with its result at `out`. */
export function toyLab(outName = "out") {
  const cwd = tempFolder();
  const [out, log, go] = [outName, "log", "go"].map((name) => join(cwd, name));
  const command = (args) => [process.execPath, TOY, "--out", out, ...args];
  const launch = (args = [], env = {}) =>
    start(command(args), { cwd, env: { TOY_LOG: log, TOY_GO: go, ...env } });
  const events = () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : []);
  return {
    cwd,
    out,
    work: `${out}.work`,
    command,
    launch,
    events,
    run: (args = [], env = {}) => launch(args, env).finished,
    forget: () => writeFileSync(log, ""),
    release: () => writeFileSync(go, ""),
    /** The path of the stored unit of the stage "squares". */
    unit: (key) =>
      join(
        `${out}.work`,
        listFiles(`${out}.work`).find((name) => name.includes(`/squares/${key}-`)),
      ),
    write(name, value) {
      writeFileSync(join(cwd, name), JSON.stringify(value));
      return name;
    },
  };
}

let plain: Promise<Record<string, string>>;

/** What an undisturbed run on one worker writes. */
export function plainHashes() {
  plain ??= toyLab()
    .run(["--workers", "1"])
    .then(({ cwd }) => stableHashes(join(cwd, "out")));
  return plain;
}
