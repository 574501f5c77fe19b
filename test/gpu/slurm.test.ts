import { expect, test } from "bun:test";
import { checkOwnGpu } from "../../engine/backends/gpu/adapter.ts";

const [A100, T4, SOFTWARE] = ["NVIDIA A100", "Tesla T4", "llvmpipe (LLVM 19)"];

const takeFirst = (names, given) => () =>
  checkOwnGpu(names[0], names, { SLURM_JOB_ID: "7", ...given });

test.each([
  [[A100, SOFTWARE], {}, /given 0 of the 1.*--gres/],
  [[A100], { CUDA_VISIBLE_DEVICES: "" }, /given 0 of the 1/],
  [[A100], { CUDA_VISIBLE_DEVICES: "NoDevFiles" }, /given 0 of the 1/],
  [[A100], { CUDA_VISIBLE_DEVICES: "-1", SLURM_JOB_GPUS: "0" }, /given 0 of the 1/],
  [[A100, A100, SOFTWARE], { CUDA_VISIBLE_DEVICES: "1" }, /given 1 of the 2/],
  [[A100, T4], { ROCR_VISIBLE_DEVICES: "0" }, /ConstrainDevices/],
])(
  "on %j, a Slurm job with %j could take another job's GPU, and is stopped",
  (names, given, why) => {
    expect(takeFirst(names, given)).toThrow(why);
  },
);

test.each([
  [[A100, SOFTWARE], { CUDA_VISIBLE_DEVICES: "0" }],
  [[A100], { CUDA_VISIBLE_DEVICES: "GPU-8932f937" }],
  [[A100], { SLURM_STEP_GPUS: "0" }],
  [[A100, A100], { SLURM_JOB_GPUS: "0,1" }],
  [[SOFTWARE, A100], {}],
  [[A100, A100], { SLURM_JOB_ID: undefined }],
])("on %j, one with %j takes nothing of another's", (names, given) => {
  expect(takeFirst(names, given)).not.toThrow();
});
