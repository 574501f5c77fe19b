/** Opening the chosen back end. The engine is loaded only here, and only if one was chosen. */
import type { BackendInfo } from "../../../engine/mod.ts";
import type { SharedOptions } from "../defining/options.ts";

export type BackendChoice = Partial<Pick<SharedOptions, "backend" | "adapter" | "workers">>;

export async function openBackend(choice: BackendChoice): Promise<BackendInfo | null> {
  const { backend, adapter, workers } = choice;
  if (!backend) return null;
  const { useBackend } = await import("../../../engine/mod.ts");
  return useBackend(backend, { threads: workers, adapter });
}
