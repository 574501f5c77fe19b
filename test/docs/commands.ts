/** Which of the pages' commands the tests run. */
import { commandsIn, readPage } from "../support/docs.ts";

/** No test runs these as the pages give them. Each stands under its reason. */
export const NOT_RUN = {
  "a benchmark needs a quiet machine and its peers": /^bun bench\//,
  "only a full-size run can be compared with its receipt":
    /^bun phases\/verify\.ts \S+ --against (branch-e|chart|phase3d)/,
  "on real tasks Branch E takes minutes, and may open the sealed ones":
    /^bun phases\/branch-e\.ts .*--(download|data)/,
  "training searches 600 tasks": /^bun phases\/train-solver\.ts/,
  "it installs, builds or sets up something":
    /^(micromamba|sudo|npm install|mkdir|export|bun (install|add|pm pack|run docs))\b/,
  "it needs PyTorch, or another project's code": /^python3? \S+\.py\b/,
  "the tests of solve.ts build its executable, and call it":
    /^bun build |^python3 -c .*"\.\/solve"/s,
  "it runs the tests": /^(\.ci\/run|bun run test(:slow)?$|(\w+=\S+ )?(npx -y )?bun\S* test )/,
  "it only names a command": /^gaugelab \w+$/,
};

/** A page's commands. Optional parts are taken, each with its first choice. A pattern for many is none. */
export const commandsOf = (page) =>
  commandsIn(readPage(page))
    .map((text) => text.replace(/^npx -y bun@[\d.]+/, "bun"))
    .filter((text) => text !== "bun" && !/\b(NAME|SCRIPT)\b/.test(text))
    .map((text) => (text.startsWith("bun ") ? text.replace(/[[\]]|\|\w+/g, "") : text));

export const isRun = (command) =>
  /^(bun (phases|engine)\/|python3 -c |\(cd )/.test(command) &&
  !Object.values(NOT_RUN).some((pattern) => pattern.test(command));
