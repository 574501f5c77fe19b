import { expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { openSource } from "../../phases/arc/data/source.ts";
import { ARC_DATA, runScript, tempFolder, testWithArc } from "../support/mod.ts";

const bytes = (text) => new TextEncoder().encode(text);

/** A server on this machine, a fresh cache, and a way to run `--download` against the two. */
function mirror(respond) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: respond });
  const cache = tempFolder();
  const env = { ARC_DOWNLOAD_URL: server.url.href, XDG_CACHE_HOME: cache, NO_PROXY: "127.0.0.1" };
  return {
    run: (script = "phase3e", ...args) =>
      runScript(`phases/${script}.ts`, ["--download", "--json", ...args], { env }),
    cached: () => [...new Bun.Glob("gaugelab/**/*").scanSync({ cwd: cache, absolute: true })],
    [Symbol.dispose]: () => server.stop(true),
  };
}

testWithArc("--download keeps only the training split, once, and mends its cache", async () => {
  const { path } = openSource(ARC_DATA);
  const training = readdirSync(path).map((name) => [name, readFileSync(join(path, name))]);
  const data = { training: Object.fromEntries(training), evaluation: { "0a.json": bytes("{}") } };
  const archive = zipSync({ "ARC-AGI-2-f3283f7": { data, "readme.md": bytes("#") } }, { level: 1 });
  let requests = 0;
  using site = mirror(() => {
    requests++;
    return new Response(archive);
  });

  const first = await site.run();
  expect(JSON.parse(first.stdout).min_cross_task_distance).toBeCloseTo(0.207291, 6);
  expect(site.cached().filter((file) => file.includes("/training/"))).toHaveLength(1000);
  expect(site.cached()).toHaveLength(1000);

  expect((await site.run()).stdout).toBe(first.stdout);
  const solved = await site.run("solve", "--tasks", "007bbfb7");
  expect(JSON.parse(solved.stdout)).toMatchObject({ tasks: 1, tasks_solved: 1 });
  expect(requests).toBe(1);

  writeFileSync(site.cached()[0], "{");
  expect((await site.run()).stdout).toBe(first.stdout);
  expect(requests).toBe(2);
});

const task = '{"train":[{"input":[[1]],"output":[[1]]}],"test":[{"input":[[1]],"output":[[1]]}]}';
const failures = {
  "the server answered 404": () => new Response("", { status: 404 }),
  "invalid zip data": () => new Response("<html>Please sign in</html>"),
  "does not hold the training tasks": () =>
    new Response(zipSync({ "x/data/training/00576224.json": bytes(task) })),
};
for (const [message, respond] of Object.entries(failures)) {
  test(`a failed download leaves nothing behind: ${message}`, async () => {
    using site = mirror(respond);
    const { code, stderr, cwd } = await site.run();
    expect(stderr).toContain(message);
    expect([code, site.cached(), readdirSync(cwd)]).toEqual([1, [], []]);
  });
}
