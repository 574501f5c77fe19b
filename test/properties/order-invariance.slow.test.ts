/** Order invariance, for every command that writes a result, at its smallest real profile. */
import { expect, test } from "bun:test";
import { join } from "node:path";
import { runScript, stableHashes, tempFolder } from "../support/mod.ts";
import { COMMANDS, LAB, resultOf } from "../support/studies.ts";

/** `b,a` for `a,b`, and the options themselves last to first. */
function reworded(command) {
  const [names, ...options] = command.split(/ (?=--)/);
  const backwards = options.map((option) =>
    option.replace(/[^ ]+,[^ ]+/, (list) => list.split(",").reverse().join()),
  );
  return [names, ...backwards.reverse()].join(" ").split(" ");
}

// On one worker, so that whatever a unit leaves behind in its job reaches the next.
test.each(Object.keys(COMMANDS))(
  "%s: the order of units, options and lists changes no byte",
  async (name) => {
    const [usual, out] = [await resultOf(name), join(tempFolder(), "out")];
    const args = [...reworded(COMMANDS[name]), "--workers", "1", "--out", out];
    const { code, stderr } = await runScript("test/properties/shuffled.ts", args, { cwd: LAB });
    expect(code, stderr).toBe(0);
    expect(stableHashes(out)).toEqual(stableHashes(usual));
  },
);
