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

/** In the order in which they count: a step's own GPUs, and then its job's. */
const GPU_LISTS = [
  "CUDA_VISIBLE_DEVICES",
  "ROCR_VISIBLE_DEVICES",
  "ZE_AFFINITY_MASK",
  "SLURM_STEP_GPUS",
  "SLURM_JOB_GPUS",
];

/** For a job with no GPU, a cluster sets no list, an empty one, or one of -1 or NoDevFiles. */
function gpusGiven(env: NodeJS.ProcessEnv): number {
  const list = GPU_LISTS.map((name) => env[name]).find((value) => value !== undefined) ?? "";
  return list.split(",").filter((id) => /^(\d|GPU-|MIG-)/.test(id.trim())).length;
}

/**
 * Slurm names a job's GPUs in variables that Vulkan ignores, and Dawn cannot tell two GPUs of one
 * name apart. So a job that sees more than it was given could take another job's. `chosen` is the
 * adapter that would be taken, of those in `names`.
 */
export function checkOwnGpu(
  chosen: string,
  names: readonly string[],
  env: NodeJS.ProcessEnv,
): void {
  const isHardware = (name: string): boolean => !/llvmpipe|SwiftShader/.test(name);
  if (!env.SLURM_JOB_ID || !isHardware(chosen)) return;
  const [given, seen] = [gpusGiven(env), names.filter(isHardware).length];
  if (given >= seen) return;
  const cure =
    given === 0
      ? "Ask for a GPU, as with --gres=gpu:1, or choose a CPU back end."
      : "Ask for all of the node's GPUs, or have the cluster hide the others " +
        "(ConstrainDevices=yes in cgroup.conf).";
  throw new Error(
    `This Slurm job was given ${given} of the ${seen} GPUs that Vulkan shows it, and could take ` +
      `another job's. ${cure}`,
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
  checkOwnGpu(candidates[0], names, process.env);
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
