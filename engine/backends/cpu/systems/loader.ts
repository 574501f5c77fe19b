/** Putting machine code into pages and calling it, in this process or on trial in a child. */
import type { Pointer } from "bun:ffi";
import type { Access, Span } from "../machine.ts";
import type { Ffi, Pages, System } from "./system.ts";

/** A helper thread gets this function as text, so it must use nothing from outside itself. */
export function connect(jump: number): Access {
  const { CFunction, toArrayBuffer } = process.getBuiltinModule("bun:ffi") as Ffi;
  const call = CFunction({ ptr: jump as Pointer, args: ["ptr", "ptr"], returns: "void" });

  // Making an ArrayBuffer is slow, so small arrays share a few. They must stay few and small: the
  // garbage collector counts them as its own, and runs less often the more it thinks it has.
  const WINDOW = 65536;
  const windows = new Map<number, ArrayBuffer>();
  const openWindow = (base: number): ArrayBuffer => toArrayBuffer(base as Pointer, 0, 2 * WINDOW);
  // Each new large one brings a collection nearer, and decoding asks for one embedding at every step.
  let large = { address: 0, floats: new Float32Array() };
  return {
    floats(address, count) {
      if (4 * count > WINDOW) {
        if (large.address !== address || large.floats.length !== count) {
          large = {
            address,
            floats: new Float32Array(toArrayBuffer(address as Pointer, 0, 4 * count)),
          };
        }
        return large.floats;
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
function createLoader(pages: Pages, jumpCode: ArrayLike<number>, link: typeof connect): Loader {
  const { toArrayBuffer } = process.getBuiltinModule("bun:ffi") as Ffi;
  const memoryOf = ({ address, bytes }: Span) => toArrayBuffer(address as Pointer, 0, bytes);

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
  const access = link(jump);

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
  return createLoader(system.openPages(process.getBuiltinModule("bun:ffi") as Ffi), jump, connect);
}

/**
 * `runOnce` in a new process, so that a crash there is an error here. The script is made of the
 * functions' own text, as a bundled or compiled program has no file that a child could import.
 */
export function runInChild(system: System, jump: Uint8Array, code: Uint8Array): number[] {
  const script = `try {
    const pages = (${system.openPages})(process.getBuiltinModule("bun:ffi"));
    const words = (${createLoader})(pages, [${jump}], ${connect}).runOnce([${code}]);
    console.log(JSON.stringify({ words }));
  } catch (error) {
    console.log(JSON.stringify({ refusal: error.message }));
  }`;
  const child = Bun.spawnSync([process.execPath, "run", "-"], {
    stdin: new TextEncoder().encode(script),
    // Away from the project, whose bunfig.toml may preload a script that opens the engine again.
    cwd: process.getBuiltinModule("node:path").dirname(process.execPath),
    // A compiled program is to act as Bun, with no debugger to wait for and no crash report sent.
    env: { ...process.env, BUN_BE_BUN: "1", BUN_OPTIONS: "", BUN_ENABLE_CRASH_REPORTING: "0" },
    timeout: 20_000,
    windowsHide: true,
  });
  const ending = child.signalCode ?? `exit code ${child.exitCode}`;
  const { words, refusal } = child.success
    ? JSON.parse(child.stdout.toString())
    : { words: undefined, refusal: `it ended with ${ending}` };
  if (words) return words;
  throw new Error(`A trial of native code in a child process failed: ${refusal}`);
}
