/** `--backend gpu` as a user meets it. */
import { expect } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { needs, ROOT, readJson, runScript, tempFolder } from "../support/mod.ts";
import { testWithGpu } from "./helpers.ts";

const runOnGpu = (env = {}) =>
  runScript("test/run/toy.ts", ["tensors", "--backend", "gpu", "--out", "out"], { env });

testWithGpu("the manifest names the adapter, and the receipt warns of the tolerance", async () => {
  const { code, cwd, stderr } = await runOnGpu();
  expect(code, stderr).toBe(0);
  const receipt = readJson(cwd, "out/receipt.json");
  expect(receipt.values).toEqual([1, 2, 2, 4, 3, 6]);
  expect(receipt.precision).toContain("tolerance");
  expect(JSON.stringify(readJson(cwd, "out/manifest.json"))).toContain("WebGPU on ");
});

needs(process.platform === "linux", "Linux, where a driver can be hidden")(
  "with no adapter it says what to install, and does not fall back",
  async () => {
    const none = join(tempFolder(), "no-driver.json");
    const { code, cwd, stderr } = await runOnGpu({ VK_ICD_FILENAMES: none, VK_DRIVER_FILES: none });
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/^error: .*no WebGPU adapter.*libvulkan1.*mesa-lavapipe/m);
    expect(readdirSync(cwd)).not.toContain("out");
  },
);

testWithGpu("gpu.js and Dawn load only when asked for", async () => {
  const script = join(tempFolder(), "loads.ts");
  writeFileSync(
    script,
    `import { ones, useBackend } from ${JSON.stringify(join(ROOT, "engine/mod.ts"))};
    for (const name of ["auto", "gpu"]) {
      await useBackend(name);
      await ones([2]).sum().item();
      const files = Object.keys(require.cache).join();
      console.log(name, /node_modules.gpu\\.js/.test(files), /node_modules.webgpu/.test(files));
    }`,
  );
  expect((await runScript(script)).stdout).toBe("auto false false\ngpu true true\n");
});
