// The fast back ends that this machine has, in every configuration that must give the same bits.
import { nativeWidths } from "../../engine/backends/cpu/native-machine.ts";
import { useBackend } from "../../engine/mod.ts";

const targets = [["wasm", {}], ...nativeWidths().map((lanes) => ["native", { lanes }])];

export const fastBackends = (threadCounts, arithmetic = "fused") =>
  targets.flatMap(([name, { lanes }]) =>
    threadCounts.map((threads) => ({
      label: `${name}${lanes ? ` with ${lanes} lanes` : ""} on ${threads} threads`,
      select: () => useBackend(name, { lanes, threads, arithmetic }),
    })),
  );
