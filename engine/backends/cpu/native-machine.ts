/** Kernels as machine code: an instruction set on an operating system. */
import { type InstructionSet, instructionSet, VECTORS } from "./instruction-sets.ts";
import { type CacheBytes, type Lanes, type Machine, MODEST_CACHES, type Span } from "./machine.ts";
import { Program } from "./program.ts";
import { findKoffi, openFfi } from "./systems/ffi.ts";
import { type Loader, openLoader, remoteOf, runInChild } from "./systems/loader.ts";
import type { System } from "./systems/system.ts";
import { linux, macOs } from "./systems/unix.ts";
import { windows } from "./systems/windows.ts";

const SYSTEMS: Record<string, System | undefined> = { linux, darwin: macOs, win32: windows };

interface Host {
  system: System;
  instructions: InstructionSet;
  loader: Loader;
  widths: Lanes[];
}

/** Asks the CPU for its widths and runs a small kernel, with no risk to this process. */
function tryInChild(system: System, { jump, emit, widths }: InstructionSet): void {
  const run = (code: Uint8Array): number[] => runInChild(system, jump, code);
  const [lanes] = widths(run);
  if (!lanes) return;
  const program = new Program(lanes);
  const three = program.constant(3);
  program.store({ base: program.argument() }, program.apply("mulAdd", [three, three, three]));
  const answer = new Float32Array(Int32Array.from(run(emit(program.instructions, lanes))).buffer);
  if (answer[lanes - 1] !== 12) throw new Error("A trial of native code gave a wrong answer");
}

function openHost(): Host {
  findKoffi(); // A browser has no `process` to ask.
  const system = SYSTEMS[process.platform];
  const instructions = instructionSet(process.arch, process.platform);
  if (!system || !instructions) {
    throw new Error("The native back end needs Linux, macOS or Windows, on x64 or arm64");
  }
  if (!system.tested) tryInChild(system, instructions);
  const loader = openLoader(system, instructions.jump);
  return { system, instructions, loader, widths: instructions.widths(loader.runOnce) };
}

let opened: Host | Error | undefined;

/** A failure is remembered too, so that no trial is run twice. */
function hostOrError(): Host | Error {
  try {
    opened ??= openHost();
  } catch (error) {
    opened = error as Error;
  }
  return opened;
}

function host(): Host {
  const found = hostOrError();
  if (found instanceof Error) throw found;
  return found;
}

/** The vector widths that this CPU and system support, widest first. */
export function nativeWidths(): Lanes[] {
  const found = hostOrError();
  return found instanceof Error ? [] : found.widths;
}

/** The width asked for, or else the widest. Throws, saying why, if it cannot run here. */
export function nativeLanes(wanted?: Lanes): Lanes {
  const { widths } = host();
  if (widths.length === 0) throw new Error("The native back end needs a CPU with AVX2 and FMA3");
  if (wanted === undefined || widths.includes(wanted)) return wanted ?? widths[0];
  const choices = widths.map((lanes) => `${lanes} (${VECTORS[lanes].description})`).join(" or ");
  throw new RangeError(`The native back end needs lanes to be ${choices} here, not ${wanted}`);
}

let explained = false;

/** Says once why `auto` is `wasm`, unless the runtime is one that never has `native`. */
export function explainFallback(error: unknown): void {
  if (explained || typeof globalThis.process?.getBuiltinModule !== "function") return;
  explained = true;
  const [reason] = (error as Error).message.split("\n");
  console.warn(`Using the slower wasm back end. ${reason}`);
}

function cachesOf(system: System): CacheBytes {
  try {
    const { first, second } = system.cacheBytes(openFfi(findKoffi()));
    if (first > 0 && second > 0) return { first, second: Math.floor(second) };
  } catch {
    // A virtual machine or a container may not tell.
  }
  return MODEST_CACHES;
}

export function nativeMachine(lanes: Lanes): Machine {
  const { system, instructions, loader } = host();
  const owned: Span[] = [];
  const own = (span: Span): Span => {
    owned.push(span);
    return span;
  };
  return {
    ...loader.access,
    ...VECTORS[lanes],
    target: { name: "native", lanes },
    remote: remoteOf(loader),
    lanes,
    cacheBytes: cachesOf(system),
    claim: (bytes) => own(loader.map(Math.max(bytes, system.leastClaim))),
    install: (kernel) => own(loader.load(instructions.emit(kernel, lanes))).address,
    close() {
      for (const span of owned.splice(0)) loader.unmap(span);
    },
  };
}
