import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { divideCores } from "../../phases/run/executing/pool.ts";
import { digestValue } from "../../phases/run/executing/shards.ts";
import {
  barChart,
  escapeMarkdown,
  formatFigure,
  fraction,
  fromCsv,
  histogram,
  html,
  linePlot,
  markdownTable,
  NumericalError,
  reportPage,
  table,
  toCsv,
  toJson,
  toJsonLines,
} from "../../phases/run/mod.ts";
import { roundTicks } from "../../phases/run/reporting/axes.ts";
import { markdownCode, shellCommand } from "../../phases/run/reporting/formats.ts";

const seeded = { seed: 1, numRuns: 200 };
const awkward = fc.string({ unit: fc.constantFrom(..."a1 _é'\"\\`$*=+-@,;|<>&#[]()!~\n\t") });
const labels = { title: "t", xLabel: "x", yLabel: "y" };

test("any text comes back from CSV unchanged", async () => {
  await fc.assert(
    fc.property(fc.array(fc.record({ a: awkward, b: awkward })), (rows) => {
      expect(fromCsv(toCsv(["a", "b"], rows))).toEqual(rows);
    }),
    seeded,
  );
});

test("CSV guards formulas, but not negative numbers", () => {
  const rows = ["=1+1", "-x", "-0.500", -1e-7, null, true].map((a) => ({ a }));
  expect(toCsv(["a"], rows)).toBe(`a\n"'=1+1"\n"'-x"\n-0.500\n-1e-7\nnot applicable\ntrue\n`);
  expect(toCsv(["a", "b"], [])).toBe("a,b\n");
});

test("a shell splits a command into exactly its words", async () => {
  const words = await fc.sample(awkward, seeded);
  const shell = Bun.spawnSync(["sh", "-c", shellCommand(["printf", "%s\\0", ...words])]);
  expect(shell.stdout.toString().split("\0").slice(0, -1)).toEqual(words);
});

test("Markdown shows users' text as text", async () => {
  await fc.assert(
    fc.property(awkward, (text) => {
      const shown = Bun.markdown.html(`x ${escapeMarkdown(text)} x`);
      const plain = Bun.escapeHTML(text.replace(/\n+/g, " ")).replaceAll("&#x27;", "'");
      expect(shown).toBe(`<p>x ${plain} x</p>\n`);
    }),
    seeded,
  );
  expect(markdownTable(["a_b"], [["x|y"]])).toBe("| a_b |\n| --- |\n| x\\|y |\n");
  expect(markdownCode("a\n```")).toBe("    a\n    ```\n");
});

test("a page shows users' text as text", () => {
  const text = '<b id="x">';
  const body = [
    table([text], [[text]]),
    barChart({ title: text, bars: [{ label: text, value: 1 }] }),
    linePlot({
      title: text,
      xLabel: text,
      yLabel: text,
      xMarks: [{ at: 1, label: text }],
      series: [{ name: text, points: [] }],
    }),
  ];
  const page = reportPage({
    title: text,
    verdict: text,
    lead: text,
    standing: { kind: "demo", reasons: [text] },
    body,
  });
  expect(page).not.toContain("<b id");
  expect(page).toContain("&lt;b id=&quot;x&quot;&gt;");
});

test.each([Number.NaN, Number.POSITIVE_INFINITY])("no writer lets %p through", (bad) => {
  const writers = [
    () => toJson({ deep: [{ loss: bad }] }),
    () => toJsonLines([{ loss: bad }]),
    () => toCsv(["loss"], [{ loss: bad }]),
    () => markdownTable(["loss"], [[bad]]),
    () => formatFigure(bad),
    () => html`${bad}`,
    () => table(["loss"], [[bad]]),
    () => histogram({ ...labels, values: [1, bad] }),
    () => barChart({ title: "t", bars: [{ label: "a", value: bad }] }),
    () => linePlot({ ...labels, series: [{ name: "a", points: [{ x: 0, y: bad }] }] }),
  ];
  for (const write of writers) expect(write).toThrow(NumericalError);
});

test("a share of nothing is not applicable", () => {
  expect([fraction(1, 4), fraction(0, 0)].map((x) => formatFigure(x))).toEqual([
    "0.250",
    "not applicable",
  ]);
});

test("ticks are round, and cover any values", async () => {
  expect(roundTicks([0.02, 0.57])).toEqual([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]);
  const value = fc.double({ min: -1e9, max: 1e9, noNaN: true });
  await fc.assert(
    fc.property(fc.array(value), (values) => {
      const ticks = roundTicks(values);
      const slack = (ticks[1] - ticks[0]) * 1e-3;
      expect(slack).toBeGreaterThan(0);
      expect(ticks.length).toBeLessThan(10);
      for (const x of values) expect(x >= ticks[0] - slack && x <= ticks.at(-1) + slack).toBe(true);
    }),
    seeded,
  );
});

test("a histogram counts every value once", async () => {
  await fc.assert(
    fc.property(fc.array(fc.integer({ min: -500, max: 500 }).map((n) => n / 70)), (values) => {
      const counts = histogram({ ...labels, values }).source.matchAll(/<title>(\d+)</g);
      expect(counts.reduce((sum, [, n]) => sum + Number(n), 0)).toBe(values.length);
    }),
    seeded,
  );
});

test("workers times threads never exceeds the cores", async () => {
  const count = fc.integer({ min: 1, max: 64 });
  await fc.assert(
    fc.property(count, count, count, (cores, units, most) => {
      const { workers, threads } = divideCores({ cores }, units, most);
      expect(workers).toBe(Math.min(cores, units, most));
      expect(workers * threads).toBeWithin(cores / 2, cores + 1);
    }),
    seeded,
  );
  expect(divideCores({ cores: 8, backend: "gpu" }, 20).workers).toBe(1);
});

test("a unit's digest tells values apart, and survives a copy", () => {
  const values = [
    null,
    Number.NaN,
    1,
    "1",
    Float32Array.of(1),
    Float32Array.of(2),
    new Map([[1, 2]]),
    new Map([[1, 3]]),
  ];
  const digests = values.map(digestValue);
  expect(new Set(digests).size).toBe(digests.length);
  expect(structuredClone(values).map(digestValue)).toEqual(digests);
});
