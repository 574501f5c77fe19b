/** Calling C functions: Bun has `bun:ffi`, and under Node the optional package koffi stands in. */
import type { Ffi } from "./system.ts";

/** The path of koffi, or nothing under Bun. Throws, saying why, where there is neither. */
export function findKoffi(): string | undefined {
  if (typeof Bun !== "undefined") return undefined;
  if (typeof globalThis.process?.getBuiltinModule !== "function") {
    throw new Error("The native back end needs Bun, or Node from 20.16; use wasm");
  }
  try {
    return process
      .getBuiltinModule("node:module")
      .createRequire(import.meta.url)
      .resolve("koffi");
  } catch (cause) {
    throw new Error("Under Node, the native back end needs a package: npm install koffi@3", {
      cause,
    });
  }
}

/** Other threads and processes get this function as text, so it must use nothing from outside itself. */
export function openFfi(koffiPath: string | undefined): Ffi {
  if (!koffiPath) return process.getBuiltinModule("bun:ffi") as Ffi;
  const koffi = process.getBuiltinModule("node:module").createRequire(koffiPath)(koffiPath);
  // koffi sets up a thread for calls only when it loads a library. Null is the program itself.
  koffi.load(null);
  const NAMES: Record<string, string> = {
    ptr: "void *",
    usize: "size_t",
    i64: "int64_t",
    u32: "uint32_t",
  };
  const typeOf = (name: string): string => NAMES[name] ?? name;
  type Signature = { args: string[]; returns: string };

  function dlopen(path: string, signatures: Record<string, Signature>) {
    const library = koffi.load(path);
    const symbols = Object.entries(signatures).map(([name, { args, returns }]) => {
      const call = library.func(name, typeOf(returns), args.map(typeOf));
      const convert = (value: unknown, i: number): unknown =>
        args[i] === "ptr" && typeof value === "number" ? BigInt(value) : value;
      return [name, (...values: unknown[]) => call(...values.map(convert))];
    });
    return { symbols: Object.fromEntries(symbols) };
  }

  return {
    dlopen,
    // Kernels take addresses, which pass quickest as plain numbers.
    CFunction: ({ ptr, args, returns }: Signature & { ptr: number }) =>
      koffi.decode(BigInt(ptr), koffi.proto(returns, Array(args.length).fill("uintptr_t"))),
    toArrayBuffer: (address: number, offset: number, bytes: number) =>
      koffi.view(BigInt(address + offset), bytes),
  } as unknown as Ffi;
}
