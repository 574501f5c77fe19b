/** Opening the chosen back end. The engine is loaded only here, and only if one was chosen. */
import type { BackendInfo } from "../../../engine/mod.ts";
import type { SharedOptions } from "../defining/options.ts";

export async function openBackend(options: Partial<SharedOptions>): Promise<BackendInfo | null> {
  const { backend, arithmetic, adapter, workers } = options;
  if (!backend) return null;
  const { useBackend } = await import("../../../engine/mod.ts");
  return useBackend(backend, { threads: workers, arithmetic, adapter });
}
