/** Linux and macOS. They map pages by the same calls, and describe their caches differently. */
import type { Pointer } from "bun:ffi";
import type { CacheBytes } from "../machine.ts";
import { type Ffi, GIB, type Pages, type System, shareOfCore } from "./system.ts";

/**
 * Apple's `MAP_JIT` is of no use to JavaScript: while a thread may write to such pages it can run
 * none of them, its own compiled script included. Bun is signed to allow plain `mprotect`.
 */
function openPages({ dlopen }: Ffi): Pages {
  const [READ, WRITE, EXECUTE] = [1, 2, 4];
  const [PRIVATE, NO_RESERVE, HUGE_PAGES] = [2, 0x4000, 14];
  const isMac = process.platform === "darwin";
  const ANONYMOUS = isMac ? 0x1000 : 0x20;
  const library = isMac ? "/usr/lib/libSystem.B.dylib" : "libc.so.6";
  const libc = dlopen(library, {
    mmap: { args: ["ptr", "usize", "int", "int", "int", "i64"], returns: "i64" },
    mprotect: { args: ["ptr", "usize", "int"], returns: "int" },
    madvise: { args: ["ptr", "usize", "int"], returns: "int" },
    munmap: { args: ["ptr", "usize"], returns: "int" },
  }).symbols;

  // An Arm core fetches instructions through a cache that does not see what is written as data.
  const openFlush = (): ((start: number, bytes: number) => void) => {
    const signature = { args: ["usize", "usize"], returns: "void" } as const;
    if (isMac) {
      return dlopen(library, { sys_icache_invalidate: signature }).symbols.sys_icache_invalidate;
    }
    const { __clear_cache } = dlopen("libgcc_s.so.1", { __clear_cache: signature }).symbols;
    return (start, bytes) => __clear_cache(start, start + bytes);
  };
  const flush = process.arch === "arm64" ? openFlush() : undefined;

  return {
    map(bytes) {
      const flags = PRIVATE | ANONYMOUS | (isMac ? 0 : NO_RESERVE);
      const address = Number(libc.mmap(null, bytes, READ | WRITE, flags, -1, 0));
      if (address === -1) return 0;
      if (!isMac && bytes >= 1 << 30) libc.madvise(address as Pointer, bytes, HUGE_PAGES);
      return address;
    },
    makeExecutable({ address, bytes }) {
      if (libc.mprotect(address as Pointer, bytes, READ | EXECUTE) !== 0) return false;
      flush?.(address, bytes);
      return true;
    },
    unmap: ({ address, bytes }) => void libc.munmap(address as Pointer, bytes),
  };
}

function linuxCaches(): CacheBytes {
  const { readFileSync } = process.getBuiltinModule("node:fs");
  // The first level's data and instructions are indices 0 and 1.
  const levels = [0, 2].map((index) => {
    const read = (name: string): string =>
      readFileSync(`/sys/devices/system/cpu/cpu0/cache/index${index}/${name}`, "utf8");
    const users = BigInt(`0x${read("shared_cpu_map").replaceAll(",", "")}`);
    return { bytes: 1024 * Number.parseInt(read("size"), 10), users };
  });
  return shareOfCore(levels);
}

function macCaches({ dlopen }: Ffi): CacheBytes {
  const { sysctlbyname } = dlopen("/usr/lib/libSystem.B.dylib", {
    sysctlbyname: { args: ["ptr", "ptr", "ptr", "ptr", "usize"], returns: "int" },
  }).symbols;
  const read = (name: string): number => {
    const [value, size] = [BigUint64Array.of(0n), BigUint64Array.of(8n)];
    const status = sysctlbyname(new TextEncoder().encode(`hw.${name}\0`), value, size, null, 0);
    return status === 0 ? Number(value[0]) : 0;
  };
  // On Apple silicon, level 0 is the fastest kind of core, and several share a second-level cache.
  return {
    first: read("perflevel0.l1dcachesize") || read("l1dcachesize"),
    second: read("perflevel0.l2cachesize") / read("perflevel0.cpusperl2") || read("l2cachesize"),
  };
}

// Pages cost nothing until they are touched.
const UNIX = { leastClaim: 4 * GIB, openPages };

export const linux: System = { ...UNIX, tested: true, cacheBytes: linuxCaches };
export const macOs: System = { ...UNIX, tested: false, cacheBytes: macCaches };
