/** Which GPU is taken. */
import { afterAll, expect } from "bun:test";
import { closeGpu } from "../../engine/backends/gpu/open.ts";
import { ones, useBackend } from "../../engine/mod.ts";
import { currentDevice, onGpu, testWithGpu } from "./helpers.ts";

onGpu();
afterAll(closeGpu);

testWithGpu("an adapter is chosen by a part of its name, in any letter case", async () => {
  const adapter = (await currentDevice()).adapterInfo.device.split("-")[0].toUpperCase();
  await expect(useBackend("gpu", { adapter })).rejects.toThrow(/already open/);
  closeGpu();
  await expect(useBackend("gpu", { adapter: "abacus" })).rejects.toThrow(
    new RegExp(`holds "abacus". There are: .*${adapter}`, "i"),
  );
  await useBackend("gpu", { adapter });
  expect(await ones([3]).sum().item()).toBe(3);
});
