/** Finding an adapter. Only `useBackend("gpu")` imports this, and with it gpu.js and Dawn. */
import { formula } from "../../formula.ts";
import { exp, log } from "../../special.ts";
import { GpuBackend } from "./backend.ts";
import { context } from "./gpujs.ts";

const WHAT_TO_INSTALL =
  "On Linux, install the Vulkan loader (Debian: libvulkan1) and your GPU's Vulkan driver. " +
  "Without a GPU, choose a CPU back end, or test on a software driver: install conda-forge's " +
  "mesa-lavapipe and set VK_ICD_FILENAMES to its share/vulkan/icd.d/lvp_icd.*.json.";

async function acquire(): ReturnType<typeof context.acquire> {
  try {
    // Bun has no WebGPU of its own. This is Dawn, the one in Chrome, as a native module.
    const { create, globals } = await import("webgpu");
    Object.assign(globalThis, globals);
    if (!navigator.gpu) Object.assign(navigator, { gpu: create([]) });
  } catch (cause) {
    throw new Error(`The gpu back end could not load the webgpu package: ${cause}`, { cause });
  }
  return context.acquire().catch((cause) => {
    throw new Error(`The gpu back end found no WebGPU adapter. ${WHAT_TO_INSTALL}`, { cause });
  });
}

function describe({ vendor, device, description, isFallbackAdapter }: GPUAdapterInfo): string {
  const name = `WebGPU on ${vendor} ${device}, ${description}`;
  return isFallbackAdapter ? `${name}, a software adapter and not a GPU` : name;
}

/** ln eˣ, which gives back each of these. */
const PROBE = formula((x) => log(exp(x)));
const PROBES = [-Infinity, 0, Infinity, NaN];

/** WGSL does not promise infinities and NaNs, and masked attention cannot do without them. */
async function checkArithmetic(gpu: GpuBackend): Promise<void> {
  const size = PROBES.length;
  const view = { buffer: gpu.allocate(size), shape: [size], stride: [1], offset: 0 };
  gpu.write(view.buffer, Float32Array.from(PROBES));
  gpu.map(PROBE, [view], view);
  const found = (await gpu.read(view.buffer, 0, size)).join(", ");
  gpu.free(view.buffer);
  if (found !== PROBES.join(", ")) {
    throw new Error(
      `${gpu.description} mishandles infinities or NaNs: it gave ${found} for ` +
        `${PROBES.join(", ")}. Update its driver, or choose a CPU back end.`,
    );
  }
}

let opened: GpuBackend | undefined;

export async function openGpu(): Promise<GpuBackend> {
  if (opened) return opened;
  const { adapter, device } = await acquire();
  opened ??= new GpuBackend(device, describe(adapter.info));
  const gpu = opened;
  await checkArithmetic(gpu).catch((error) => {
    closeGpu();
    throw error;
  });
  return gpu;
}

/** Destroys the device, and with it every buffer. */
export function closeGpu(): void {
  opened?.close();
  opened = undefined;
  context.destroy();
}
