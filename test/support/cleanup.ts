/** Preloaded by bunfig.toml, so that this hook runs once, after the last test. */
import { afterAll } from "bun:test";
import { rmSync } from "node:fs";
import { SCRATCH } from "./scripts.ts";

afterAll(() => rmSync(SCRATCH, { recursive: true, force: true }));
