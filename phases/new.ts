/** `gaugelab new NAME`: copies the small study in template/ into a folder of the user's project. */
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { basename, join, relative } from "node:path";
import { newProgram } from "./run/cli.ts";
import { commandFor, InputError } from "./run/mod.ts";
import { Project } from "./run/provenance/project.ts";
import { typedCommand } from "./run/reporting/shell.ts";

const TEMPLATE = join(import.meta.dir, "template");

/** It goes into source text and commands as it is, so it is kept plain. */
const PLAIN_PATH = /^([a-z\d][\w-]*\/)*[a-z\d][\w-]{0,63}$/i;

function create(given: string): void {
  const folder = given.replace(/^\.\/|\/$/g, "");
  if (!PLAIN_PATH.test(folder)) {
    throw new InputError(
      `a study's name is letters, digits, - and _, as in my-study or studies/my-study, not ${JSON.stringify(given)}`,
    );
  }
  if (existsSync(folder)) throw new InputError(`${folder} already exists; choose another name`);
  const project = new Project(".");
  const packageFile = join(project.root, "package.json");
  if (!existsSync(packageFile) || !readFileSync(packageFile, "utf8").includes('"gaugelab"')) {
    throw new InputError(
      `${project.root} does not depend on gaugelab; add it first, with bun add and its URL or tarball`,
    );
  }
  mkdirSync(folder, { recursive: true });
  const nameOf = (file: string) => project.nameOf(join(realpathSync(folder), file));
  for (const file of readdirSync(TEMPLATE)) {
    const text = readFileSync(join(TEMPLATE, file), "utf8")
      .replaceAll("my-study", basename(folder))
      .replace(/"path\/to\/(.+?)"/g, (_, name) => JSON.stringify(nameOf(name)));
    writeFileSync(join(folder, file), text);
  }
  const kept = [packageFile, project.lockFile() ?? []].flat().map((file) => relative(".", file));
  const verify = commandFor("phases/verify.ts", [`results/${basename(folder)}`, "--rerun"]);
  console.log(`Wrote a small study to ${folder}/. Start with spec.md, then study.ts.

  bun test ./${folder}
  ${typedCommand(["git", "add", folder, ...kept])}
  git commit -m "Register ${basename(folder)}"
  bun ${folder}/study.ts
  ${verify}`);
}

export const program = newProgram("new")
  .description("Writes a small working study, with its spec and a test, to start your own from.")
  .argument("<name>", "the study's name, which is also its folder")
  .action(create);
