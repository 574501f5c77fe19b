/**
 * All that we use of gpu.js: its compiler from JavaScript to WGSL. Calling a
 * gpu.js kernel would allocate an output and submit to the device each time, and could not write
 * into a view, so queue.ts launches the shaders. These classes are exported but have no types,
 * which is why package.json pins the exact version.
 */
import type { Kernel } from "./kernels.ts";
import { NATIVES } from "./natives.ts";
import { importOptional, type Untyped } from "./packages.ts";

const { default: gpujs } = await importOptional("gpu.js");
const { FunctionBuilder, WebGPUKernel, WGSLFunctionNode } = gpujs;

/** gpu.js makes every local a float, which would misplace the elements past number 2²⁴. */
class KeepsIntegers extends WGSLFunctionNode {
  astVariableDeclaration(node: Untyped, wgsl: string[]): string[] {
    const [{ id, init }] = node.declarations;
    if (this.getType(init) !== "Integer") return super.astVariableDeclaration(node, wgsl);
    this.getDeclaration(id).valueType = "Integer";
    wgsl.push(`var user_${id.name} : i32 = `);
    this.astGeneric(init, wgsl);
    wgsl.push(";");
    return wgsl;
  }
}

/** gpu.js's layout of a shader's arguments: the launch's size, then each number at its offset. */
export interface Shader {
  readonly wgsl: string;
  readonly numbers: readonly { type: "Integer" | "Number"; offset: number }[];
  readonly argumentBytes: number;
}

/** gpu.js's choice, for a kernel with one axis. */
export const WORKGROUP_SIZE = 64;

/** The first steps of gpu.js's own `build`, which need no device and so no waiting. */
export function translate({ source, arrays, integers, floats }: Kernel): Shader {
  const kernel = new WebGPUKernel(source, {
    output: [1],
    dynamicOutput: true,
    argumentTypes: [
      ...new Array(arrays).fill("Array"),
      ...new Array(integers).fill("Integer"),
      ...new Array(floats).fill("Number"),
    ],
    returnType: "Number",
    nativeFunctions: NATIVES,
    // Otherwise a loop bounded by an argument stops, silently, after 1,000 turns.
    loopMaxIterations: 0x7fffffff,
  });
  kernel.setupConstants();
  kernel.setupArguments(kernel.argumentTypes.map(() => 0));
  const functions = FunctionBuilder.fromKernel(kernel, KeepsIntegers).getPrototypes("kernel");
  kernel.translatedBody = functions.pop();
  kernel.translatedFunctions = functions.join("\n");
  kernel.paramsLayout = kernel.computeParamsLayout();
  const { scalarArgs, byteLength } = kernel.paramsLayout;
  return { wgsl: kernel.assembleWGSL(), numbers: scalarArgs, argumentBytes: byteLength };
}
