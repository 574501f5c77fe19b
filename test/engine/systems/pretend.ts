// Preloaded, this makes Bun on Linux pass for the system in PRETEND, with stand-ins.c as its library.
import * as ffi from "bun:ffi";

const { PRETEND, STAND_INS, PRETENDING_BUN } = process.env;
const LIBRARY = { darwin: "/usr/lib/libSystem.B.dylib", win32: "kernel32.dll" }[PRETEND];

function dlopen(library, signatures) {
  if (library !== LIBRARY) throw new Error(`${PRETEND} has no ${library}`);
  const symbols = Object.entries(signatures).map(([name, signature]) => {
    const ours = `our_${name}`;
    return [name, ffi.dlopen(STAND_INS, { [ours]: signature }).symbols[ours]];
  });
  return { symbols: Object.fromEntries(symbols) };
}

function windowsFunction({ ptr }) {
  const { symbols } = ffi.dlopen(STAND_INS, { call_as_windows: { args: ["ptr", "ptr", "ptr"] } });
  return (a, b) => symbols.call_as_windows(ptr, a, b);
}

const pretended = { ...ffi, dlopen, ...(PRETEND === "win32" && { CFunction: windowsFunction }) };
const builtin = process.getBuiltinModule;
process.getBuiltinModule = (name) => (name === "bun:ffi" ? pretended : builtin(name));
Object.defineProperty(process, "platform", { value: PRETEND });
process.execPath = PRETENDING_BUN;
