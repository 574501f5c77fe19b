/** Determinism, for every command that writes a result: a new process gives the same bytes. */
import { expect, test } from "bun:test";
import { loadStudy, STUDIES, scriptOf } from "../../phases/studies.ts";
import { COMMANDS, gaugelab, resultOf } from "../support/studies.ts";

/** The first run had all cores, the fastest back end, and this machine's language and time. */
const ELSEWHERE = { TZ: "Pacific/Kiritimati", LC_ALL: "tr_TR.UTF-8" };

/** Between them these train and sample every kind of model, and are quick on the slower back end. */
const ON_WASM = ["maskTarget", "pretrain", "train", "generate"];

test("every study, and every subcommand that writes a result, is tried", async () => {
  const all = await Promise.all(STUDIES.map((name) => loadStudy(scriptOf(name))));
  const commands = all.flatMap(({ name, subcommands = [] }) => [
    name,
    ...subcommands.filter((sub) => "plan" in sub).map((sub) => `${name} ${sub.name}`),
  ]);
  const tried = new Set(Object.values(COMMANDS).map((command) => command.split(/ --| \w+\//)[0]));
  expect([...tried].sort()).toEqual(commands.sort());
});

test.each(Object.keys(COMMANDS))(
  "%s gives the same bytes in a new process, on one core and in another locale",
  async (name) => {
    const folder = await resultOf(name);
    const backend = ON_WASM.includes(name) ? ["--", "--backend", "wasm"] : [];
    const { code, stdout, stderr } = await gaugelab(
      ["verify", folder, "--rerun", "--workers", "1", ...backend],
      ELSEWHERE,
    );
    expect(stdout, stderr).toContain("ok      rerun     a fresh run gives the same bytes");
    expect(code, stdout).toBe(0);
  },
);
