/** The pages, and the commands that they tell a reader to run. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./scripts.ts";

export const PAGES = [
  "README.md",
  ...new Bun.Glob("{bench,engine,phases,specs}/**/*.md").scanSync(ROOT),
].sort();

export const readPage = (page) => readFileSync(join(ROOT, page), "utf8");

const PROGRAM = "(?:bun|npx|npm|gaugelab|python3?|git|micromamba) ";
const CODE = new RegExp(
  `^ *\`\`\`(\\w*)\\n([^]*?)^ *\`\`\`|^ {4,}((?:\\(|${PROGRAM}).*)|\`(${PROGRAM}[^\`]*)\``,
  "gm",
);

/** In order: each line of a shell block, each Python block, and each indented or inline command. */
export function commandsIn(text) {
  return [...text.matchAll(CODE)].flatMap(([, language, block, indented, inline]) => {
    if (language === "python") return [`python3 -c ${block}`];
    if (block && language !== "sh") return [];
    const lines = block?.replaceAll("\\\n", "").trim().split("\n") ?? [indented ?? inline];
    return lines.map((line) => line.replace(/\s+/g, " ").replace(/ #.*/, "").trim());
  });
}

/** The commands that lead from an empty repository to a verified result. */
export const WALK = commandsIn(/^```sh\n.*?^```/ms.exec(readPage("phases/README.md"))[0]);
