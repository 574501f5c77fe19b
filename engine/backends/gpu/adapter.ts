/** Finding a GPU: the one that the user names, or else the most powerful. */
import { importOptional } from "./packages.ts";

const POWERFUL = { powerPreference: "high-performance" } as const;

const NO_ADAPTER =
  "The gpu back end found no WebGPU adapter. " +
  "On Linux, install the Vulkan loader (Debian: libvulkan1) and your GPU's Vulkan driver. " +
  "Without a GPU, choose a CPU back end, or test on a software driver: install conda-forge's " +
  "mesa-lavapipe and set VK_ICD_FILENAMES to its share/vulkan/icd.d/lvp_icd.*.json.";

/** What makes adapters. Dawn lives only while something refers to it. */
export interface Found {
  readonly gpu: GPU;
  readonly adapter: GPUAdapter;
}

type Dawn = (flags: string[]) => GPU;

/** Bun and Node have no WebGPU of their own. Dawn is the one in Chrome, as a native module. */
async function loadDawn(): Promise<Dawn> {
  const { create, globals } = await importOptional(
    "webgpu",
    "On Linux it needs glibc 2.34 and the libstdc++ of GCC 12 (GLIBCXX_3.4.30), or later ones.",
  );
  Object.assign(globalThis, globals);
  return create;
}

/** Dawn's one way to list adapters is its complaint about a name that matches none. */
function adapterNames(dawn: Dawn): Promise<string[]> {
  const listed = ({ message }: Error): string[] =>
    [...message.matchAll(/name: '(.*)'$/gm)].map(([, name]) => name);
  return dawn(["adapter=(none)"])
    .requestAdapter(POWERFUL)
    .then(() => [], listed);
}

/**
 * Slurm names a job's GPUs in CUDA_VISIBLE_DEVICES, which Vulkan ignores, and Dawn cannot tell two
 * GPUs of one name apart. So a job that sees more than it was given could take another job's.
 */
export function checkOwnGpu(candidates: readonly string[], env: NodeJS.ProcessEnv): void {
  if (!env.SLURM_JOB_ID) return;
  const hardware = candidates.filter((name) => !/llvmpipe|SwiftShader/.test(name));
  const given = env.CUDA_VISIBLE_DEVICES ?? env.ROCR_VISIBLE_DEVICES ?? env.SLURM_JOB_GPUS;
  const count = given?.split(",").filter(Boolean).length ?? 0;
  if (hardware.length <= Math.max(count, 1)) return;
  throw new Error(
    `This Slurm job was given ${count} of the ${hardware.length} GPUs that Vulkan shows it, and ` +
      "could take another job's. Ask for all of the node's GPUs, or have the cluster hide the " +
      "others (ConstrainDevices=yes in cgroup.conf).",
  );
}

async function findWithDawn(wanted: string): Promise<Found> {
  const dawn = await loadDawn();
  const names = await adapterNames(dawn);
  if (names.length === 0) throw new Error(NO_ADAPTER);
  const candidates = names.filter((name) => name.toLowerCase().includes(wanted.toLowerCase()));
  if (candidates.length === 0) {
    throw new RangeError(`No adapter's name holds "${wanted}". There are: ${names.join("; ")}.`);
  }
  checkOwnGpu(candidates, process.env);
  return request(dawn([`adapter=${candidates[0]}`]));
}

async function request(gpu: GPU): Promise<Found> {
  const adapter = await gpu.requestAdapter(POWERFUL);
  if (!adapter) throw new Error(NO_ADAPTER);
  return { gpu, adapter };
}

/** `wanted` is a part of the adapter's name. A browser offers no such choice. */
export function findAdapter(wanted = ""): Promise<Found> {
  return "process" in globalThis ? findWithDawn(wanted) : inBrowser();
}

async function inBrowser(): Promise<Found> {
  if (!navigator.gpu) throw new Error("This browser has no WebGPU. Choose the wasm back end.");
  return request(navigator.gpu);
}
