/** Choosing a back end by name. Each opens on first use, and stays open with its tensors. */
import { type Backend, setBackend } from "../backend.ts";
import { warnOnce, withDefaults } from "../plumbing/options.ts";
import { ARITHMETICS, type Arithmetic } from "./arithmetic.ts";
import { CpuBackend } from "./cpu/backend.ts";
import type { Lanes, Target } from "./cpu/machine.ts";
import { explainFallback, nativeLanes } from "./cpu/native-machine.ts";
import { selfCheck } from "./cpu/self-check.ts";
import { coreCount, HAS_THREADS } from "./cpu/threads.ts";
import { relaxedFuses } from "./cpu/wasm-mul-add.ts";
import { reference } from "./reference.ts";

/** The back ends that `useBackend` knows. `auto` is the fastest on the CPU. */
export const BACKEND_NAMES = ["auto", "reference", "wasm", "native", "gpu"] as const;
/** One of `BACKEND_NAMES`. */
export type BackendName = (typeof BACKEND_NAMES)[number];

/** How a back end runs. */
export interface BackendOptions {
  /** By default, all cores; always 1 without shared memory. Results do not depend on it. */
  threads?: number;
  /** For `native`: 4 lanes is NEON, 8 is AVX2 and 16 is AVX-512. By default, the CPU's widest. */
  lanes?: Lanes;
  /**
   * On a CPU, `fused` (the default) rounds a multiply-add once, and `separate` twice. Each gives its
   * own bits, the same everywhere. `separate` is far faster where WebAssembly cannot fuse.
   */
  arithmetic?: Arithmetic;
  /** For `gpu`: a part of the adapter's name, in any letter case. By default, the most powerful. */
  adapter?: string;
}

/** Which back end is in use, and what it runs on in words. */
export interface BackendInfo {
  name: string;
  description: string;
  /** Absent for a GPU, which makes no such promise. */
  arithmetic?: Arithmetic;
}

const OPTIONS = { threads: undefined, lanes: undefined, arithmetic: undefined, adapter: undefined };

const SLOW_FUSING =
  "WebAssembly has no fused multiply-add here, so products take a slow way to the same bits. " +
  'To go faster, with other bits, pass { arithmetic: "separate" } to useBackend, or ' +
  "--arithmetic separate to a study.";

const opened = new Map<string, CpuBackend>();
let gpu: typeof import("./gpu/open.ts") | undefined;

function checkThreads(threads = 1): void {
  if (Number.isInteger(threads) && threads >= 1) return;
  throw new RangeError(`threads must be a whole number from 1, not ${threads}`);
}

/** A target that names a memory opens anew, since tensors on another memory are out of reach. */
export function openCpu(
  target: Target,
  { threads = coreCount(), arithmetic = "fused" }: BackendOptions,
): Backend {
  checkThreads(threads);
  const key = target.name === "native" ? `native ${target.lanes}` : target.name;
  if (target.name === "wasm" && target.memory) {
    opened.get(key)?.close();
    opened.delete(key);
  }
  const device = opened.getOrInsertComputed(key, () => {
    const fresh = new CpuBackend(target);
    selfCheck(fresh);
    return fresh;
  });
  device.team.threads = HAS_THREADS ? threads : 1;
  device.team.arithmetic = arithmetic;
  if (target.name === "wasm" && arithmetic === "fused" && !relaxedFuses())
    warnOnce("fusing", SLOW_FUSING);
  return device;
}

function openNative(options: BackendOptions): Backend {
  return openCpu({ name: "native", lanes: nativeLanes(options.lanes) }, options);
}

export function openFastest(options: BackendOptions = {}): Backend {
  checkThreads(options.threads); // Or a bad count would pass for a reason to fall back.
  try {
    return openNative(options);
  } catch (error) {
    explainFallback(error);
    return openCpu({ name: "wasm" }, options);
  }
}

async function open(name: BackendName, options: BackendOptions): Promise<Backend> {
  switch (name) {
    case "auto":
      return openFastest(options);
    case "reference":
      reference.arithmetic = options.arithmetic ?? "fused";
      return reference;
    case "wasm":
      return openCpu({ name }, options);
    case "native":
      return openNative(options);
    case "gpu":
      gpu ??= await import("./gpu/open.ts");
      return (await gpu.openGpu(options.adapter)).backend;
    default:
      throw new RangeError(`"${name}" is not a back end: choose from ${BACKEND_NAMES.join(", ")}`);
  }
}

/** Makes a back end, named or your own, the one for all later tensors and ops. */
export async function useBackend(
  choice: BackendName | Backend,
  options: BackendOptions = {},
): Promise<BackendInfo> {
  const chosen = withDefaults("useBackend", options, OPTIONS);
  if (chosen.arithmetic && !ARITHMETICS.includes(chosen.arithmetic)) {
    throw new RangeError(
      `arithmetic must be ${ARITHMETICS.join(" or ")}, not ${chosen.arithmetic}`,
    );
  }
  const device = typeof choice === "string" ? await open(choice, chosen) : choice;
  setBackend(device);
  return { name: device.name, description: device.description, arithmetic: device.arithmetic };
}

/** Gives back the back ends' memory and threads, as a Worker should before it ends. */
export function closeBackends(): void {
  for (const device of opened.values()) device.close();
  opened.clear();
  gpu?.closeGpu();
  setBackend(undefined);
}
