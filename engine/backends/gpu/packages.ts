/** The two packages that only a GPU needs. An install may leave them out. */

// biome-ignore lint/suspicious/noExplicitAny: gpu.js declares no types for its WebGPU classes
export type Untyped = any;

const INSTALL = "npm install gpu.js@2.24.1 webgpu@0.6.2";

/** The name is a variable so that a bundler does not try to follow it. */
export async function importOptional(name: "gpu.js" | "webgpu", needs = ""): Promise<Untyped> {
  try {
    return await import(/* @vite-ignore */ name);
  } catch (cause) {
    const isMissing = (cause as { code?: string }).code === "ERR_MODULE_NOT_FOUND";
    const cure = isMissing
      ? `It is optional: install it with \`${INSTALL}\`.`
      : `${needs} ${cause}`;
    throw new Error(`The gpu back end could not load the ${name} package. ${cure}`, { cause });
  }
}
