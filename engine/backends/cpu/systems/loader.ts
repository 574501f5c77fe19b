/** Putting machine code into pages and calling it, in this process or on trial in a child. */
import type { Pointer } from "bun:ffi";
import type { Access, Machine, Span } from "../machine.ts";
import { findKoffi, openFfi } from "./ffi.ts";
import type { Ffi, Pages, System } from "./system.ts";

/** A helper thread gets this function as text, so it must use nothing from outside itself. */
function connect({ CFunction, toArrayBuffer }: Ffi, jump: number): Access {
  const call = CFunction({ ptr: jump as Pointer, args: ["ptr", "ptr"], returns: "void" });

  // Making an ArrayBuffer is slow, so small arrays share a few. They must stay few and small: the
  // garbage collector counts them as its own, and runs less often the more it thinks it has.
  const WINDOW = 65536;
  const windows = new Map<number, ArrayBuffer>();
  const openWindow = (base: number): ArrayBuffer => toArrayBuffer(base as Pointer, 0, 2 * WINDOW);
  // Each new large one brings a collection nearer, and a loop asks for the same few again and again.
  const large = new Map<string, ArrayBuffer>();
  return {
    floats(address, count) {
      if (4 * count > WINDOW) {
        if (large.size > 8) large.clear();
        // A helper thread under Node 20 has no getOrInsertComputed.
        const key = `${address} ${count}`;
        if (!large.has(key)) large.set(key, toArrayBuffer(address as Pointer, 0, 4 * count));
        return new Float32Array(large.get(key) as ArrayBuffer);
      }
      if (windows.size > 32) windows.clear();
      const base = Math.floor(address / WINDOW) * WINDOW;
      return new Float32Array(windows.getOrInsertComputed(base, openWindow), address - base, count);
    },
    run: (kernel, argumentsAddress) => call(argumentsAddress, kernel),
  };
}

export interface Loader {
  access: Access;
  /** The address of the code through which kernels are called, as binding a function is slow. */
  jump: number;
  map(bytes: number): Span;
  load(code: ArrayLike<number>): Span;
  unmap(span: Span): void;
  /** Runs a kernel whose one argument is the address 64 bytes on, and gives the words there. */
  runOnce(code: ArrayLike<number>): number[];
}

/** A child process gets this function as text, and `link` is `connect`. */
function createLoader(
  ffi: Ffi,
  pages: Pages,
  jumpCode: ArrayLike<number>,
  link: typeof connect,
): Loader {
  const memoryOf = ({ address, bytes }: Span) => ffi.toArrayBuffer(address as Pointer, 0, bytes);

  const map = (bytes: number): Span => {
    const address = pages.map(bytes);
    if (address === 0) throw new RangeError(`The system has no room for ${bytes} more bytes`);
    return { address, bytes };
  };
  const load = (code: ArrayLike<number>): Span => {
    const span = map(code.length);
    new Uint8Array(memoryOf(span)).set(code);
    if (pages.makeExecutable(span)) return span;
    throw new Error("The system does not let this process run code that it has generated");
  };
  const jump = load(jumpCode).address;
  const access = link(ffi, jump);

  const runOnce = (code: ArrayLike<number>): number[] => {
    const [kernel, data] = [load(code), map(128)];
    new Float64Array(memoryOf(data))[0] = data.address + 64;
    access.run(kernel.address, data.address);
    const words = [...new Int32Array(memoryOf(data), 64)];
    for (const span of [kernel, data]) pages.unmap(span);
    return words;
  };
  return { access, jump, map, load, unmap: pages.unmap, runOnce };
}

export function openLoader(system: System, jump: Uint8Array): Loader {
  const ffi = openFfi(findKoffi());
  return createLoader(ffi, system.openPages(ffi), jump, connect);
}

export function remoteOf({ jump }: Loader): Machine["remote"] {
  const text = `({ koffi, jump }) => (${connect})((${openFfi})(koffi), jump)`;
  return { connect: text, link: { koffi: findKoffi(), jump } };
}

/**
 * `runOnce` in a new process, so that a crash there is an error here. The script is made of the
 * functions' own text, as a bundled or compiled program has no file that a child could import.
 */
export function runInChild(system: System, jump: Uint8Array, code: Uint8Array): number[] {
  const koffi = findKoffi();
  // The child of such a program would be the program again.
  if (koffi && process.getBuiltinModule("node:sea").isSea()) {
    throw new Error("A single executable application cannot try native code in a child process");
  }
  const script = `try {
    const ffi = (${openFfi})(${JSON.stringify(koffi)});
    const pages = (${system.openPages})(ffi);
    const words = (${createLoader})(ffi, pages, [${jump}], ${connect}).runOnce([${code}]);
    console.log(JSON.stringify({ words }));
  } catch (error) {
    console.log(JSON.stringify({ refusal: error.message }));
  }`;
  // A compiled program is to act as its runtime, with no debugger to wait for and no crash report sent.
  const plainly = koffi
    ? { ELECTRON_RUN_AS_NODE: "1", NODE_OPTIONS: "" }
    : { BUN_BE_BUN: "1", BUN_OPTIONS: "", BUN_ENABLE_CRASH_REPORTING: "0" };
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const child = spawnSync(process.execPath, koffi ? ["-"] : ["run", "-"], {
    input: script,
    // Away from the project, whose bunfig.toml may preload a script that opens the engine again.
    cwd: process.getBuiltinModule("node:path").dirname(process.execPath),
    env: { ...process.env, ...plainly },
    timeout: 20_000,
    windowsHide: true,
  });
  const ending = child.signal ?? child.error?.message ?? `exit code ${child.status}`;
  const { words, refusal } =
    child.status === 0
      ? JSON.parse(child.stdout.toString())
      : { words: undefined, refusal: `it ended with ${ending}` };
  if (words) return words;
  throw new Error(`A trial of native code in a child process failed: ${refusal}`);
}
