/** Which GPU is taken. */
import { afterAll, expect, test } from "bun:test";
import { checkOwnGpu } from "../../engine/backends/gpu/adapter.ts";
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

test("a Slurm job that could take another job's GPU is stopped", () => {
  const two = ["NVIDIA A100", "NVIDIA A100", "llvmpipe (LLVM 19)"];
  const job = (given) => ({ SLURM_JOB_ID: "7", ...given });
  expect(() => checkOwnGpu(two, job({ CUDA_VISIBLE_DEVICES: "1" }))).toThrow(/given 1 of the 2/);
  expect(() => checkOwnGpu(two, job({ ROCR_VISIBLE_DEVICES: "0" }))).toThrow(/ConstrainDevices/);
  expect(() => checkOwnGpu(two, job())).toThrow(/given 0 of the 2/);
  expect(() => checkOwnGpu(two, job({ CUDA_VISIBLE_DEVICES: "0,1" }))).not.toThrow();
  expect(() => checkOwnGpu(two.slice(1), job({ CUDA_VISIBLE_DEVICES: "0" }))).not.toThrow();
  expect(() => checkOwnGpu(two, { CUDA_VISIBLE_DEVICES: "1" })).not.toThrow();
});
