// The package, packed in a fresh clone, under each runtime. Its dependencies come from the registry.
import { expect, test } from "bun:test";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { exports } from "../../package.json";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { ROOT, start, tempFolder, testWithPrograms } from "../support/mod.ts";

const BUN = process.execPath;

async function succeed(command, cwd) {
  const env = { PATH: `${dirname(BUN)}:${process.env.PATH}` };
  const { code, stdout, stderr } = await start(command, { cwd, env }).finished;
  if (code !== 0) throw new Error(`${command.join(" ")} ended with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

function once(make) {
  let made: unknown;
  return () => (made ??= make());
}

/** What a clone would hold if the working tree were committed now. */
const clone = once(async () => {
  const folder = join(tempFolder(), "gaugelab");
  const listed = await succeed(["git", "ls-files", "-zco", "--exclude-standard"], ROOT);
  for (const file of listed.split("\0").filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(folder, file));
  }
  const git = ["git", "-c", "user.name=t", "-c", "user.email=t@localhost"];
  for (const args of ["init -q", "add .", "commit -qm t"]) {
    await succeed([...git, ...args.split(" ")], folder);
  }
  return folder;
});

async function projectWith(...args) {
  const cwd = tempFolder();
  cpSync(join(import.meta.dir, "anywhere"), cwd, { recursive: true });
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  await succeed([BUN, "add", "--prefer-offline", "--omit=optional", ...args], cwd);
  return cwd;
}

const project = once(async () => {
  const tarball = join(tempFolder(), "gaugelab.tgz");
  await succeed([BUN, "pm", "pack", "--filename", tarball], await clone());
  return projectWith(tarball);
});

const run = async (...command) => JSON.parse(await succeed(command, await project()));
const underBun = once(() => run(BUN, "train.js"));

async function expectBitsOfBun(outcome, how) {
  const { hash, loss } = await underBun();
  expect(loss).toBeLessThan(0.5);
  expect(outcome).toMatchObject({ hash, loss, compiled: { hash, loss }, ...how });
}

/** The bundle lies far from any node_modules. */
async function bundled(target) {
  const file = join(tempFolder(), "train.mjs");
  const options = [
    "--minify",
    "-e",
    "gpu.js",
    "-e",
    "webgpu",
    "--target",
    target,
    "--outfile",
    file,
  ];
  await succeed([BUN, "build", "train.js", ...options], await project());
  return file;
}

const testWithTools = testWithPrograms("git", "node");

testWithTools("without the optional packages, an install is under 80 MB", async () => {
  const size = await succeed(["du", "-sk", "node_modules"], await project());
  expect(Number.parseInt(size, 10) * 1024).toBeLessThan(80e6);
});

testWithTools("Bun runs the source, so that a study and its user share one engine", async () => {
  const found = await run(BUN, "-p", 'JSON.stringify(import.meta.resolve("gaugelab/engine"))');
  expect(found).toEndWith("/gaugelab/engine/mod.ts");
  await expectBitsOfBun(await underBun(), { helped: true });
});

testWithTools("without koffi, Node trains to the bits of Bun, on two threads", async () => {
  await expectBitsOfBun(await run("node", "train.js"), { name: "wasm", helped: true });
});

testWithTools("with koffi, Node runs the machine code that Bun does", async () => {
  const { name } = await underBun();
  // The project lacks the optional packages, so it is lent this one.
  const command = ["env", `NODE_PATH=${join(ROOT, "node_modules")}`, "node", "train.js"];
  await expectBitsOfBun(await run(...command), { name, helped: true });
});

testWithTools("a bundle keeps its helper thread", async () => {
  const { name } = await underBun();
  await expectBitsOfBun(await run(BUN, await bundled("bun")), { name, helped: true });
  await expectBitsOfBun(await run("node", await bundled("node")), { name: "wasm", helped: true });
});

const PAGE = `<!doctype html><link rel="icon" href="data:,">
<script type="importmap">
  { "imports": { "gaugelab/engine": "/node_modules/gaugelab/.dist/engine/mod.js" } }
</script>
<script type="module" src="/train.js"></script>`;

const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

testWithChromium("Chromium trains to the bits of Bun, with shared memory or without", async () => {
  const folder = await project();
  await using browser = await startBrowser();
  for (const [script, headers] of [
    [join(folder, "train.js"), {}],
    [await bundled("browser"), ISOLATION],
  ]) {
    const respond = (body) => new Response(body, { headers });
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      routes: {
        "/": () => respond(new Blob([PAGE], { type: "text/html" })),
        "/train.js": () => respond(Bun.file(script)),
      },
      fetch: ({ url }) => respond(Bun.file(join(folder, new URL(url).pathname))),
    });
    await using tab = await browser.visit(server.url.href);
    const outcome = await tab.waitFor("globalThis.outcome");
    await expectBitsOfBun(outcome, { name: "wasm", helped: headers === ISOLATION });
  }
});

const OPEN_WASM = `const e = await import("gaugelab/engine");
  await e.useBackend("wasm", { threads: 1, arithmetic: "separate" });`;

testWithTools("under Node, a loop that has no scope and never yields levels off", async () => {
  const script = `${OPEN_WASM} await import("./unscoped.js");`;
  const spreads = await run("node", "--input-type=module", "-e", script);
  expect(spreads.map((megabytes) => megabytes < 150)).toEqual([true, true, true]);
});

testWithChromium(
  "in Chromium such a loop levels off if it yields, and else is warned",
  async () => {
    const folder = await project();
    const page = new Blob([PAGE.replace(/<script type="module".*/, "")], { type: "text/html" });
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      routes: { "/": new Response(page) },
      fetch: ({ url }) => new Response(Bun.file(join(folder, new URL(url).pathname))),
    });
    await using browser = await startBrowser();
    await using tab = await browser.visit(server.url.href);
    const inPage = (code) => tab.evaluate(`(async () => { ${OPEN_WASM} ${code} })()`, true);
    const warnings = async () => (await tab.faults()).filter((fault) => /^console/.test(fault));

    const highestAddress = await inPage(`let highest = 0;
    for (let i = 0; i < 500; i++) {
      highest = Math.max(highest, e.zeros([1e6]).storage.buffer.address);
      await new Promise((resolve) => setTimeout(resolve));
    }
    return highest;`);
    expect(highestAddress).toBeLessThan(800e6); // Of the 2 GB that were dropped.
    expect(await warnings()).toEqual([]);
    await inPage("for (let i = 0; i < 140; i++) e.zeros([2.5e6]);");
    expect(await warnings()).toEqual([expect.stringContaining("wrap the body in `scope(")]);
  },
);

const STRICTEST = {
  target: "esnext",
  module: "nodenext",
  noEmit: true,
  strict: true,
  skipLibCheck: false,
  allowUnreachableCode: false,
  allowUnusedLabels: false,
  erasableSyntaxOnly: true,
  exactOptionalPropertyTypes: true,
  noFallthroughCasesInSwitch: true,
  noImplicitOverride: true,
  noImplicitReturns: true,
  noPropertyAccessFromIndexSignature: true,
  noUncheckedIndexedAccess: true,
  noUnusedLocals: true,
  noUnusedParameters: true,
  verbatimModuleSyntax: true,
};

const fromGit = async () => projectWith("--trust", `git+file://${await clone()}`);

for (const [source, make] of Object.entries({ "a tarball": project, "a git URL": fromGit })) {
  testWithTools(`from ${source}, every entry has types under the strictest settings`, async () => {
    const cwd = await make();
    const entries = Object.keys(exports).map(
      (entry, i) => `export * as entry${i} from "${join("gaugelab", entry)}";`,
    );
    writeFileSync(join(cwd, "entries.ts"), entries.join("\n"));
    // The engine's types need neither Bun's nor Node's.
    for (const [file, types] of [
      ["typed.ts", []],
      ["entries.ts", ["bun-types"]],
    ]) {
      const config = { compilerOptions: { ...STRICTEST, types }, files: [file] };
      writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify(config));
      expect(await succeed([join(ROOT, "node_modules/.bin/tsc")], cwd)).toBe("");
    }
  });
}

test("every entry names its declarations first", () => {
  for (const { types } of Object.values(exports)) expect(types[0]).toEndWith(".d.ts");
});
