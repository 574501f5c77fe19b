/** The power of G2: how often an audit of so many scenes would pass, going by the scenes at hand. */

import { Generator } from "../../../engine/mod.ts";
import { type Effect, effectTests } from "../gates/g2-effect.ts";
import { byFamily, OVER_SCENES } from "../gates/gate.ts";
import { USUAL_RULES } from "../rules.ts";
import { oneOf } from "../training/rooms.ts";
import type { ControlSize } from "./design.ts";

/** A tenth of the gate's own, since the gate is judged hundreds of times. */
const RESAMPLING = { ...OVER_SCENES, resamples: 200 };

type PowerRow = { scenes: number; audits: number; passed: number; power: number };

/** Each simulated audit draws its scenes with replacement, and counts a repeat as a new scene. */
export function powerOf(effects: readonly Effect[], { sceneCounts, audits }: ControlSize["power"]) {
  const pool = byFamily(effects);
  return sceneCounts.map((scenes): PowerRow => {
    const random = new Generator(`power ${scenes}`);
    const passes = () => {
      const drawn = Array.from({ length: pool.length > 0 ? scenes : 0 }, (_, i) =>
        oneOf(pool, random).map((row) => ({ ...row, family: `${i}` })),
      );
      return effectTests(drawn.flat(), USUAL_RULES, RESAMPLING).status === "pass";
    };
    const passed = Array.from({ length: audits }, passes).filter(Boolean).length;
    return { scenes, audits, passed, power: passed / audits };
  });
}
