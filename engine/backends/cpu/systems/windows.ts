/** Windows, through the memory and processor functions of kernel32. */
import type { Pointer } from "bun:ffi";
import type { CacheBytes } from "../machine.ts";
import { type Ffi, GIB, type Pages, type System, shareOfCore } from "./system.ts";

function openPages({ dlopen }: Ffi): Pages {
  const [COMMIT_AND_RESERVE, RELEASE] = [0x3000, 0x8000];
  const [READ_AND_WRITE, READ_AND_EXECUTE] = [0x04, 0x20];
  const kernel = dlopen("kernel32.dll", {
    VirtualAlloc: { args: ["ptr", "usize", "u32", "u32"], returns: "usize" },
    VirtualProtect: { args: ["ptr", "usize", "u32", "ptr"], returns: "int" },
    VirtualFree: { args: ["ptr", "usize", "u32"], returns: "int" },
    GetCurrentProcess: { args: [], returns: "i64" },
    FlushInstructionCache: { args: ["i64", "ptr", "usize"], returns: "int" },
  }).symbols;
  return {
    map: (bytes) => Number(kernel.VirtualAlloc(null, bytes, COMMIT_AND_RESERVE, READ_AND_WRITE)),
    makeExecutable({ address, bytes }) {
      const [start, before] = [address as Pointer, new Uint32Array(1)];
      return (
        kernel.VirtualProtect(start, bytes, READ_AND_EXECUTE, before) !== 0 &&
        kernel.FlushInstructionCache(kernel.GetCurrentProcess(), start, bytes) !== 0
      );
    },
    unmap: ({ address }) => void kernel.VirtualFree(address as Pointer, 0, RELEASE),
  };
}

function cacheBytes({ dlopen }: Ffi): CacheBytes {
  const [RECORD_BYTES, CACHE, INSTRUCTIONS] = [32, 2, 1];
  const { GetLogicalProcessorInformation } = dlopen("kernel32.dll", {
    GetLogicalProcessorInformation: { args: ["ptr", "ptr"], returns: "int" },
  }).symbols;
  const length = new Uint32Array(1);
  GetLogicalProcessorInformation(null, length); // Fails, and tells the length that it needs.
  const records = new Uint8Array(length[0]);
  GetLogicalProcessorInformation(records, length);

  // Each record is a SYSTEM_LOGICAL_PROCESSOR_INFORMATION, with a CACHE_DESCRIPTOR from byte 16.
  const caches = Array.from(
    { length: records.length / RECORD_BYTES },
    (_, i) => new DataView(records.buffer, i * RECORD_BYTES),
  ).filter((at) => at.getUint32(8, true) === CACHE && at.getUint32(24, true) !== INSTRUCTIONS);
  const levels = [1, 2].map((level) => {
    const [cache] = caches.filter((record) => record.getUint8(16) === level);
    return { bytes: cache.getUint32(20, true), users: cache.getBigUint64(0, true) };
  });
  return shareOfCore(levels);
}

/** Windows counts pages against its limit before they are touched, so the claims are small. */
export const windows: System = { tested: false, leastClaim: GIB / 4, openPages, cacheBytes };
