/** Writes tasks in the layouts that users have. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gridToRows } from "../../phases/arc/mod.ts";
import { tempFolder } from "../support/mod.ts";

export function taskJson({ train, test }) {
  const rows = ({ input, output }) => ({ input: gridToRows(input), output: gridToRows(output) });
  return { train: train.map(rows), test: test.map(rows) };
}

/** A new folder of files by name; whatever is not text or bytes is written as JSON. */
export function folderOf(files) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(
      path,
      typeof content === "string" || content instanceof Uint8Array
        ? content
        : JSON.stringify(content),
    );
  }
  return folder;
}

export function taskFiles(tasks, prefix = "", write = (json) => json) {
  return Object.fromEntries(tasks.map((t) => [`${prefix}${t.taskId}.json`, write(taskJson(t))]));
}

export function kaggleFiles(tasks, split = "training") {
  const byId = (part) => Object.fromEntries(tasks.map((t) => [t.taskId, part(taskJson(t))]));
  return {
    [`arc-agi_${split}_challenges.json`]: byId(({ train, test }) => ({
      train,
      test: test.map(({ input }) => ({ input })),
    })),
    [`arc-agi_${split}_solutions.json`]: byId(({ test }) => test.map(({ output }) => output)),
  };
}
