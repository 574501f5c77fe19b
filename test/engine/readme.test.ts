import { expect, test } from "bun:test";

const page = await Bun.file(new URL("../../engine/README.md", import.meta.url)).text();
const examples = [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);

test("the guide has its examples", () => {
  expect(examples.length).toBeGreaterThanOrEqual(3);
});

test.each(examples.map((code, i) => [i + 1, code]))("the guide's example %i runs", (_, code) => {
  expect(code).toContain("assert.");
  const { exitCode, stderr } = Bun.spawnSync([process.execPath, "run", "-"], {
    stdin: Buffer.from(code),
    cwd: `${import.meta.dir}/../..`,
  });
  expect(stderr.toString()).toBe("");
  expect(exitCode).toBe(0);
});
