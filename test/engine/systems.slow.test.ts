// macOS and Windows, as far as Linux can stand in for them, and x86 CPUs that lack a feature.
import { expect } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { instructionSet } from "../../engine/backends/cpu/instruction-sets.ts";
import { nativeWidths } from "../../engine/backends/cpu/native-machine.ts";
import { withWindowsEntrance } from "../../engine/backends/cpu/systems/windows-x86.ts";
import { relaxedFuses } from "../../engine/backends/cpu/wasm-mul-add.ts";
import { emitX86 } from "../../engine/backends/cpu/x86.ts";
import { needs, start, tempFolder } from "../support/mod.ts";
import { randomProgram } from "./random-program.ts";

const onX86 = process.platform === "linux" && nativeWidths().includes(8);
const testWithGcc = needs(onX86 && Bun.which("gcc"), "gcc, on Linux with AVX2");
const testWithQemu = needs(onX86 && Bun.which("qemu-x86_64"), "qemu-x86_64, on Linux with AVX2");

const helper = (name) => join(import.meta.dir, "systems", name);

async function succeed(command, env = {}) {
  const result = await start(command, { env }).finished;
  expect(result.code, result.stderr).toBe(0);
  return result;
}

async function compile(source, ...flags) {
  const out = join(tempFolder(), "compiled");
  await succeed(["gcc", "-O2", ...flags, "-o", out, helper(source)]);
  return out;
}

async function firstUse(bun, env = {}, script = helper("first-use.ts")) {
  const { stdout, stderr } = await succeed([...bun, script], env);
  return { ...JSON.parse(stdout), stderr };
}

async function pretending(system, env = {}, script = undefined) {
  const bun = join(tempFolder(), "bun");
  const command = `"${process.execPath}" --preload "${helper("pretend.ts")}" "$@"`;
  writeFileSync(bun, `#!/bin/sh\nulimit -c 0\nexec ${command}\n`, { mode: 0o755 });
  const STAND_INS = await compile("stand-ins.c", "-shared", "-fPIC");
  return firstUse([bun], { PRETEND: system, STAND_INS, PRETENDING_BUN: bun, ...env }, script);
}

let onLinux: Promise<{ hash: string }>;
async function expectBitsOfLinux(outcome, name, stderr) {
  onLinux ??= firstUse([process.execPath]);
  expect(outcome).toMatchObject({ name, hash: (await onLinux).hash, stderr });
}
const expectNative = (outcome) => expectBitsOfLinux(outcome, "native", "");
function expectFallback(outcome, reason) {
  const hint = relaxedFuses() ? "" : "gaugelab: WebAssembly has no fused multiply-add.*\n";
  const oneLine = RegExp(`^Using the slower wasm back end. .*${reason}.*\n${hint}$`);
  return expectBitsOfLinux(outcome, "wasm", expect.stringMatching(oneLine));
}

for (const [system, first, second] of [
  ["darwin", 128, 3072],
  ["win32", 48, 2048],
]) {
  testWithGcc(`${system}: native passes its trial, and gives the bits of Linux`, async () => {
    const outcome = await pretending(system);
    await expectNative(outcome);
    expect(outcome.cacheBytes).toEqual({ first: 1024 * first, second: 1024 * second });
  });

  testWithGcc(`${system}: a crash or a refusal gives wasm, and one line on why`, async () => {
    await expectFallback(await pretending(system, { FAULT: "crash" }), "child process.*SIG");
    await expectFallback(await pretending(system, { FAULT: "refuse" }), "does not let this");
  });
}

testWithGcc("the trial works from a minified bundle", async () => {
  const bundle = join(tempFolder(), "bundle.js");
  const flags = ["--target=bun", "--minify", `--outfile=${bundle}`];
  await succeed([process.execPath, "build", helper("first-use.ts"), ...flags]);
  await expectNative(await pretending("darwin", {}, bundle));
});

testWithGcc("an unknown system gets wasm, and one line on why", async () => {
  await expectFallback(await pretending("freebsd"), "needs Linux, macOS or Windows");
});

testWithGcc("a kernel keeps Windows' registers, and grows its stack a page at a time", async () => {
  const caller = await compile("strict-caller.c");
  const exitOf = (stdin) => Bun.spawnSync([caller], { stdin }).exitCode;
  for (const lanes of nativeWidths()) {
    const { instructions } = randomProgram(lanes, 1, { vectors: 900, integers: 20 }).program;
    expect(exitOf(instructionSet("x64", "win32").emit(instructions, lanes))).toBe(0);
    const SKIPPED_A_PAGE = 2;
    expect(exitOf(withWindowsEntrance(emitX86(instructions, lanes), 0))).toBe(SKIPPED_A_PAGE);
  }
});

testWithQemu("native needs AVX2, FMA3, and a system that saves their registers", async () => {
  const module = join(import.meta.dir, "../../engine/backends/cpu/native-machine.ts");
  const script = `require(${JSON.stringify(module)}).nativeWidths().join()`;
  const widths = {};
  for (const cpu of ["max", "max,-fma", "max,-avx2", "max,-xsave"]) {
    const { stdout } = await succeed(["qemu-x86_64", "-cpu", cpu, process.execPath, "-p", script]);
    widths[cpu] = stdout.trim();
  }
  expect(widths).toEqual({ max: "8", "max,-fma": "", "max,-avx2": "", "max,-xsave": "" });
});
