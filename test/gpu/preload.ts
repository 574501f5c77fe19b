/** `bun test --preload ./test/gpu/preload.ts FILE` runs another area's tests on the GPU. */
import { afterEach, expect } from "bun:test";
import { backend } from "../../engine/backend.ts";
import { useBackend } from "../../engine/mod.ts";

await useBackend("gpu");
afterEach(() => expect(backend().name).toBe("gpu"));
