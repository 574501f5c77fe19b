/** Opening and closing the GPU. Only `useBackend("gpu")` imports this, and then gpu.js and Dawn. */
import { formula } from "../../formula.ts";
import { exp, log } from "../../special.ts";
import { type Found, findAdapter } from "./adapter.ts";
import type { GpuBackend } from "./backend.ts";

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

/** WebGPU's default limits are those of the weakest GPU that it supports. */
const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxComputeWorkgroupStorageSize",
] as const;

export interface OpenGpu extends Found {
  readonly device: GPUDevice;
  readonly backend: GpuBackend;
}

async function open(wanted?: string): Promise<OpenGpu> {
  // Not imported above, so that this file loads even where gpu.js cannot.
  const { GpuBackend: Backend } = await import("./backend.ts");
  const found = await findAdapter(wanted);
  const { limits, info } = found.adapter;
  const requiredLimits = Object.fromEntries(RAISED_LIMITS.map((name) => [name, limits[name]]));
  const device = await found.adapter.requestDevice({ requiredLimits });
  const backend = new Backend(device, describe(info));
  await checkArithmetic(backend).catch((error) => {
    device.destroy();
    throw error;
  });
  return { ...found, device, backend };
}

let opening: { wanted?: string; gpu: Promise<OpenGpu> } | undefined;
let opened: OpenGpu | undefined;

/** One GPU is open at a time. With no name, any that is already open will do. */
export async function openGpu(wanted?: string): Promise<OpenGpu> {
  if (opening && wanted !== undefined && wanted !== opening.wanted) {
    throw new Error(`A GPU is already open. Call closeBackends() before choosing "${wanted}".`);
  }
  opening ??= { wanted, gpu: open(wanted) };
  try {
    opened = await opening.gpu;
    return opened;
  } catch (error) {
    opening = undefined;
    throw error;
  }
}

/** Destroys the device, and with it every buffer. */
export function closeGpu(): void {
  opened?.backend.close();
  opened?.device.destroy();
  opened = opening = undefined;
}
