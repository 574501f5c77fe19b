/** The instruction sets of the `native` back end: what a CPU has, and how its code is entered. */
import type { Lanes, Machine } from "./machine.ts";
import { emitNeon } from "./neon.ts";
import { Encoder, OPCODE } from "./neon-encoding.ts";
import type { Instruction } from "./program.ts";
import { withWindowsEntrance } from "./systems/windows-x86.ts";
import { emitX86 } from "./x86.ts";

export const VECTORS: Record<Lanes, Pick<Machine, "description" | "tile" | "interleave">> = {
  16: { description: "AVX-512", tile: { rows: 6, vectors: 4, unroll: 16 }, interleave: 4 },
  8: { description: "AVX2", tile: { rows: 5, vectors: 2, unroll: 16 }, interleave: 2 },
  // Reasoned, not measured. 24 sums, 4 vectors of B and a number of A fill the 29 free registers.
  // Four pipes that take four cycles each need 16 sums in flight, and 10 loads keep up with them.
  4: { description: "NEON", tile: { rows: 6, vectors: 4, unroll: 16 }, interleave: 4 },
};

export interface InstructionSet {
  /** A C function of two arguments that jumps to the second. All kernels are called through it. */
  jump: Uint8Array;
  emit(instructions: Instruction[], lanes: Lanes): Uint8Array;
  /** Widest first. `run` gives the words that some code wrote 64 bytes past its argument. */
  widths(run: (code: Uint8Array) => number[]): Lanes[];
}

/** Every 64-bit Arm core that runs Bun has NEON, and all systems call its code alike. */
function arm(): InstructionSet {
  const jump = new Encoder();
  jump.word(OPCODE.refetch); // Another thread may have only just written the kernel.
  jump.word(OPCODE.jumpTo, 0, 1);
  return { jump: jump.finish(), emit: emitNeon, widths: () => [4] };
}

/** Writes what the CPU and the system support. On a CPU too old to be asked, it writes nothing. */
// biome-ignore format: one step to a line
const FEATURE_PROBE = Uint8Array.of(
  0x53,                               // push rbx
  0x31, 0xc0, 0x0f, 0xa2,             // cpuid, leaf 0
  0x83, 0xf8, 0x07, 0x72, 0x22,       // If there is no leaf 7, go to the last line.
  0xb8, 1, 0, 0, 0, 0x0f, 0xa2,       // cpuid, leaf 1
  0x0f, 0xba, 0xe1, 27, 0x73, 0x15,   // Unless OSXSAVE allows xgetbv, go to the last line.
  0x89, 0x4f, 64,                     // mov [rdi + 64], ecx
  0x31, 0xc9, 0x0f, 0x01, 0xd0,       // xgetbv, with ecx = 0
  0x89, 0x47, 68,                     // mov [rdi + 68], eax
  0xb8, 7, 0, 0, 0, 0x0f, 0xa2,       // cpuid, leaf 7
  0x89, 0x5f, 72,                     // mov [rdi + 72], ebx
  0x5b, 0xc3,                         // pop rbx; ret
);

/** `saved` names the registers that the system keeps for each thread. Others cannot be used. */
function x86Widths([leaf1, saved, leaf7]: number[]): Lanes[] {
  const [FMA3, AVX, AVX2, AVX512] = [1 << 12, 1 << 28, 1 << 5, 1 << 16];
  const [YMM_STATE, ZMM_STATE] = [0b110, 0b1110_0000];
  const has = (word: number, bits: number): boolean => (word & bits) === bits;
  if (!has(leaf1, FMA3 | AVX) || !has(leaf7, AVX2) || !has(saved, YMM_STATE)) return [];
  return has(leaf7, AVX512) && has(saved, ZMM_STATE) ? [16, 8] : [8];
}

const X86: InstructionSet = {
  jump: Uint8Array.of(0xff, 0xe6), // jmp rsi
  emit: emitX86,
  widths: (run) => x86Widths(run(FEATURE_PROBE)),
};

/** At worst, each instruction makes a variable that takes 64 bytes of the stack. */
function mostStack(block: Instruction[]): number {
  return block.reduce((sum, each) => sum + (each.op === "loop" ? mostStack(each.body) : 64), 128);
}

const X86_ON_WINDOWS: InstructionSet = {
  jump: Uint8Array.of(0xff, 0xe2), // jmp rdx
  emit: (block, lanes) => withWindowsEntrance(emitX86(block, lanes), mostStack(block)),
  widths: (run) => x86Widths(run(withWindowsEntrance(FEATURE_PROBE, 0))),
};

export function instructionSet(arch: string, platform: string): InstructionSet | undefined {
  if (arch === "arm64") return arm();
  if (arch === "x64") return platform === "win32" ? X86_ON_WINDOWS : X86;
}
