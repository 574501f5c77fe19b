/** From a target's description to its machine. */
import type { Machine, Target } from "./machine.ts";
import { nativeMachine } from "./native-machine.ts";
import { wasmMachine } from "./wasm-machine.ts";

export function openMachine(target: Target): Machine {
  return target.name === "wasm" ? wasmMachine(target.memory) : nativeMachine(target.lanes);
}
