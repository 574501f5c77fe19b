/** The package as a stranger gets it. Its dependencies come from the registry, or Bun's cache. */
import { expect, test } from "bun:test";
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { STUDIES } from "../../phases/studies.ts";
import { WALK } from "../support/docs.ts";
import {
  needs,
  ROOT,
  readJson,
  rehash,
  runScript,
  stableHashes,
  start,
  tempFolder,
  testWithPrograms,
} from "../support/mod.ts";

const ON_GPU = `
import { tensor, useBackend } from "gaugelab/engine";

const { name } = await useBackend("gpu");
console.log(name, await tensor([1, 2], [1, 2]).matmul(tensor([3, 4], [2, 1])).item());
`;

const env = {
  PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
  // gpu.js has an optional native part that we do not use. Its build now fails, without a download.
  npm_config_build_from_source: "true",
  npm_config_nodedir: tempFolder(),
};

async function succeed(command: string[], cwd: string) {
  const { code, stdout, stderr } = await start(command, { cwd, env }).finished;
  if (code !== 0) throw new Error(`${command.join(" ")} ended with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

/** Bun runs the source, so these tests need no build. test/engine/anywhere.slow.test.ts tries that. */
async function packed() {
  const file = join(tempFolder(), "gaugelab.tgz");
  await succeed([process.execPath, "pm", "pack", "--ignore-scripts", "--filename", file], ROOT);
  return file;
}

/** A repository of the working tree as it is now, committed or not. */
async function gitUrl() {
  const repository = join(tempFolder(), "gaugelab.git");
  const git = ["git", `--git-dir=${repository}`, `--work-tree=${ROOT}`];
  await succeed(["git", "init", "-q", "--bare", repository], ROOT);
  await succeed([...git, "add", "."], ROOT);
  await succeed(
    [...git, "-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-qm", "t"],
    ROOT,
  );
  return `git+file://${repository}`;
}

async function projectWith(source: string) {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "package.json"), "{}");
  await succeed([process.execPath, "add", "--prefer-offline", source], cwd);
  return cwd;
}

test("a fresh clone runs a study on workers, with nothing installed", async () => {
  const cwd = tempFolder();
  for (const path of [
    "engine",
    "fixtures",
    "phases",
    "specs",
    "package.json",
    "bun.lock",
    "bunfig.toml",
  ]) {
    cpSync(join(ROOT, path), join(cwd, path), { recursive: true });
  }
  const probe = "phases/phase3d.ts --max-steps 1 --seeds 1 --arms raw_grid".split(" ");
  expect(await succeed([process.execPath, ...probe], cwd)).toContain("Report: ");
  expect(readdirSync(cwd)).not.toContain("node_modules");

  const submitted = await start([process.execPath, ...probe, "--slurm"], {
    cwd,
    env: { PATH: "/nowhere" },
  }).finished;
  expect(submitted.stderr).toContain(`first run: bun install, in ${cwd}`);
  expect(submitted.code).toBe(2);
});

testWithPrograms("git", "sh")("the manual's commands lead to a verified result", async () => {
  const walk = WALK.join("\n").replace(/\S+\.tgz/, `--prefer-offline ${await packed()}`);
  const repository = "git init -q; git config user.name t; git config user.email t@localhost";
  const told = await succeed(["sh", "-ec", `${repository}\n${walk}`], tempFolder());
  expect(told).toMatch(/This result is binding.*the same bytes.*\nVerified\.\n$/s);
});

testWithPrograms("git")(
  "a new study in a user's repository binds, until any code of it changes",
  async () => {
    const cwd = await projectWith(await packed());
    const bun = (...args) => succeed([process.execPath, ...args], cwd);
    const git = (...args) =>
      succeed(["git", "-c", "user.name=t", "-c", "user.email=t@localhost", ...args], cwd);
    const study = (...args) => bun("studies/mine/study.ts", ...args);
    const verify = (...args) =>
      start([process.execPath, "run", "gaugelab", "verify", ...args], { cwd, env }).finished;
    await git("init", "-q");
    await bun("run", "gaugelab", "new", "studies/mine");
    await bun("test", "./studies/mine");

    // The script imports points.ts, and that now imports a helper.
    const helper = join(cwd, "helper.ts");
    writeFileSync(helper, "export {};\n");
    appendFileSync(join(cwd, "studies/mine/points.ts"), 'import "../../helper.ts";\n');
    await git("add", "studies", "helper.ts", "package.json");
    await git("commit", "-qm", "Register mine");
    expect(await study()).toContain("the code has uncommitted changes, in bun.lock.");

    await git("add", "bun.lock");
    await git("commit", "-qm", "Pin gaugelab");
    expect(await study()).toContain("\n\nThis result is binding.\nReport: results/mine/");
    const manifest = readJson(cwd, "results/mine/manifest.json");
    expect(Object.keys(manifest.source_hashes)).toEqual(
      expect.arrayContaining([
        "helper.ts",
        "bun.lock",
        "studies/mine/spec.md",
        "gaugelab:phases/run/mod.ts",
      ]),
    );
    expect(manifest.git_commit).toBe((await git("rev-parse", "HEAD")).trim());
    expect((await verify("results/mine", "--rerun")).stdout).toMatch(
      /ok +commit.*the same bytes.*\nVerified\.\n$/s,
    );

    const again = async () => {
      const receipt = JSON.parse(await study("--out", "results/mine", "--force", "--json"));
      return [receipt.binding, readJson(cwd, "results/mine/manifest.json").stages[0].computed];
    };
    expect(await again()).toEqual([true, 0]);
    appendFileSync(helper, "// edited\n");
    expect(await again()).toEqual([false, 100]);

    // No input or rerun can show that this one does not bind. The commit does.
    for (const file of ["manifest.json", "receipt.json"]) {
      const record = {
        ...readJson(cwd, "results/mine", file),
        binding: true,
        non_binding_reasons: [],
      };
      if (record.standing) record.standing = "binding";
      writeFileSync(join(cwd, "results/mine", file), JSON.stringify(record));
    }
    rehash(join(cwd, "results/mine"));
    expect((await verify("results/mine")).stdout).toContain(
      "helper.ts as it ran is not in its commit",
    );
  },
);

const testWithVulkan = needs(process.env.VK_ICD_FILENAMES, "a Vulkan driver in VK_ICD_FILENAMES");

testWithVulkan("the GPU back end works where our overrides do not apply", async () => {
  const cwd = await projectWith(await packed());
  writeFileSync(join(cwd, "gpu.ts"), ON_GPU);
  expect(await succeed([process.execPath, "gpu.ts"], cwd)).toBe("gpu 11\n");
});

for (const [source, make] of Object.entries({ "a tarball": packed, "a git URL": gitUrl })) {
  testWithPrograms("git", "node")(
    `installed from ${source}, it runs and verifies a study`,
    async () => {
      const cwd = await projectWith(await make());
      const bun = (...args) => succeed([process.execPath, ...args], cwd);
      const installed = () =>
        readdirSync(join(cwd, "node_modules/gaugelab"), { recursive: true }).sort();
      const before = installed();

      const help = await bun("run", "gaugelab", "--help");
      for (const name of [...STUDIES, "new", "verify"]) expect(help).toContain(`\n  ${name} `);

      const told = await succeed(["node_modules/.bin/gaugelab", "phase3e"], cwd);
      const out = dirname(/^Report: (results\/demo\/.*)$/m.exec(told)[1]);
      const checkout = await runScript("phases/phase3e.ts");
      expect(stableHashes(join(cwd, out))).toEqual(stableHashes(join(checkout.cwd, out)));
      expect(await bun("run", "gaugelab", "verify", out, "--rerun")).toEndWith("Verified.\n");

      expect(installed()).toEqual(before);

      await bun("run", "gaugelab", "new", "mine");
      const commit =
        "git add mine *.json *.lock; git -c user.name=t -c user.email=t@t commit -qm t";
      await succeed(["sh", "-ec", `git init -q; ${commit}`], cwd);
      const reasons = async () =>
        JSON.parse(await bun("mine/study.ts", "--json")).non_binding_reasons;
      expect(await reasons()).toEqual([]);
      // A new file, since the old one is also Bun's cached copy.
      const edited = join(cwd, "node_modules/gaugelab/phases/run/judging/gate.ts");
      const text = readFileSync(edited, "utf8");
      rmSync(edited);
      writeFileSync(edited, text.replace("x.low > bound", "x.high > bound"));
      expect(await reasons()).toEqual([
        "gaugelab in node_modules is not as the lock file installs it, in phases/run/judging/gate.ts",
      ]);
    },
  );
}
