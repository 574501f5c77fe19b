import { expect, test } from "bun:test";
import { issueBarrier } from "../../phases/run/judging/barrier.ts";
import { gate, gateTable, jointStatus, seal } from "../../phases/run/mod.ts";
import { gateLines } from "../../phases/run/reporting/gates.ts";

const judged = (figure, threshold, unless) =>
  gate({ name: "x", subject: "The x", figure, threshold, unless });

test.each([
  ["at_least", "fail pass pass"],
  ["at_most", "pass pass fail"],
  ["above", "fail fail pass"],
  ["below", "pass fail fail"],
])("%s, just under its bound, at it and just over it", (kind, statuses) => {
  const figures = [0.2 - 1e-16, 0.2, 0.2 + 1e-16];
  expect(figures.map((x) => judged(x, { [kind]: 0.2 }).status)).toEqual(statuses.split(" "));
});

test("an interval is judged by its near end, and every bound must hold", () => {
  const figure = { estimate: 0.3, low: 0, high: 1234.5 };
  expect(judged(figure, { at_least: 0.25, interval_above: 0 })).toMatchObject({
    status: "fail",
    sentence:
      "The x is 0.3 (interval 0 to 1235). To pass, it must be at least 0.25 and its whole interval must be above 0.",
  });
  expect(judged(figure, { at_least: 0.25, interval_above: -1 }).status).toBe("pass");
  expect(judged(figure, { interval_below: 1000 }).status).toBe("fail");
});

test("rounding never makes a sentence contradict its status", () => {
  expect(judged(0.20004, { at_most: 0.2 }).sentence).toBe(
    "The x is 0.20004. To pass, it must be at most 0.2.",
  );
  expect(judged(1 / 3, { at_most: 0.2 }).sentence).toStartWith("The x is 0.333.");
});

test("with nothing or too little to judge, a gate neither passes nor fails, and says why", () => {
  const gates = [judged(null, { above: 0 }), judged(1, { above: 0 }, "there are 2 scenes")];
  expect(gates[1].sentence).toBe("The x is 1, but it is not judged, because there are 2 scenes.");
  expect(jointStatus(gates)).toBe("not applicable");
  gates.push(judged(1, { above: 0 }));
  expect(jointStatus(gates)).toBe("pass");
  expect(jointStatus([...gates, judged(0, { above: 0 })])).toBe("fail");
});

test("a gate that could not mean what it says is refused", () => {
  expect(() => judged(Number.NaN, { at_most: 1 })).toThrow("not a finite number");
  expect(() => judged(1, {})).toThrow("a threshold takes");
  expect(() => judged(1, { atMost: 0 })).toThrow("a threshold takes");
  expect(() => judged(1, { interval_above: 0 })).toThrow("needs a figure with an interval");
});

test("the terminal, Markdown and the report show the same status and sentence", () => {
  const gates = [judged(3, { at_most: 2 })];
  for (const shown of [gateLines(gates).join(), gateTable(gates).source]) {
    expect(shown).toContain("fail");
    expect(shown).toContain("The x is 3. To pass, it must be at most 2.");
  }
});

test("only a real barrier that covers a target opens it", () => {
  const sealed = seal(Object.entries({ a: "secret", b: "secret" }));
  const barrier = issueBarrier("path", "hash", ["a"]);
  expect(sealed.open(barrier, "a")).toBe("secret");
  expect(() => sealed.open(barrier, "b")).toThrow("stays sealed");
  for (const forged of [{ ...barrier }, undefined])
    expect(() => sealed.open(forged, "a")).toThrow("stays sealed");
  expect(Bun.inspect(sealed) + JSON.stringify(sealed)).not.toContain("secret");
  expect(() => structuredClone(sealed)).toThrow();
});
