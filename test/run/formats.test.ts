import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { divideCores } from "../../phases/run/executing/machine.ts";
import { takerOf } from "../../phases/run/executing/pool.ts";
import { digestValue } from "../../phases/run/executing/shards.ts";
import {
  barChart,
  escapeMarkdown,
  figure,
  formatFigure,
  fraction,
  fromCsv,
  histogram,
  html,
  linePlot,
  markdownTable,
  NumericalError,
  reportPage,
  section,
  sideBySide,
  table,
  toCsv,
  toJson,
  toJsonLines,
} from "../../phases/run/mod.ts";
import { markdownCode } from "../../phases/run/reporting/formats.ts";
import { shellCommand, spellings, typedCommand } from "../../phases/run/reporting/shell.ts";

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

test("a command has one spelling for every shell, unless a word rules that out", () => {
  const usual = ["bun", "C:\\My data\\a.ts", "--arms", "a,b", "@x", "it's", "--n=1.5", "-a.b"];
  const line = `bun "C:\\My data\\a.ts" --arms "a,b" "@x" "it's" --n=1.5 "-a.b"`;
  expect(spellings(usual)).toEqual([["any shell", line]]);
  expect(typedCommand(usual, "win32")).toBe(line);

  const hard = ["bun", "it's $5", "50%", 'a"&b\\'];
  const shells = Object.fromEntries(spellings(hard));
  expect(shells.PowerShell).toBe(`bun 'it''s $5' '50%' 'a"&b\\'`);
  expect(shells.cmd).toBe(String.raw`bun ^"it's $5^" ^"50^%^" ^"a\^"^&b\\^"`);
  expect(typedCommand(hard, "linux")).toBe(shells.sh);
  expect(typedCommand(hard, "win32")).toBe(
    `in PowerShell: ${shells.PowerShell}\n  in cmd: ${shells.cmd}`,
  );
});

test("a figure that is not finite names its row, and its column or path", () => {
  const rows = [0.5, Number.NaN].map((loss, i) => ({ arm: "wide", seed: i + 7, rate: 0.1, loss }));
  const columns = Object.keys(rows[0]);
  const where = '(arm "wide", seed 8) is NaN';
  expect(() => toCsv(columns, rows)).toThrow(`"loss" in row 2 ${where}`);
  expect(() => table(columns, rows.map(Object.values))).toThrow(`"loss" in row 2 ${where}`);
  expect(() => toJsonLines(rows)).toThrow(`"loss" in line 2 ${where}`);
  expect(() => toJson({ runs: rows })).toThrow(`"runs[1].loss" ${where}`);
  expect(() => toJson({ curve: Float32Array.of(1, Infinity) })).toThrow('"curve[1]" is Infinity');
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
      series: [{ name: text, points: [{ x: 0, y: 0 }] }],
      caption: text,
      source: text,
    }),
  ];
  const page = reportPage({
    title: text,
    verdict: text,
    lead: text,
    question: text,
    answer: text,
    trust: [text],
    wording: text,
    rerun: [text],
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

test("a plot with no data shows nothing, and nor does a part that holds only such plots", () => {
  const empty = [
    histogram({ ...labels, values: [], caption: "c" }),
    linePlot({ ...labels, series: [{ name: "a", points: [] }] }),
    barChart({ title: "t", bars: [{ label: "a", value: null }] }),
  ];
  expect(section("s", sideBySide(empty), figure("c", empty), false).source).toBe("");
  expect(section("s", 0).source).toContain("<h2>s</h2>");
});

test("a histogram counts every value once", async () => {
  await fc.assert(
    fc.property(fc.array(fc.integer({ min: -500, max: 500 }).map((n) => n / 70)), (values) => {
      const counts = histogram({ ...labels, values }).source.matchAll(/<title>(\d+)</g);
      expect(counts.reduce((sum, [, n]) => sum + Number(n), 0)).toBe(values.length);
    }),
    { ...seeded, numRuns: 30 },
  );
});

test("a mark's label stands clear of the tallest bar", () => {
  const { source } = histogram({
    ...labels,
    values: [0, 0, 1],
    xMarks: [{ at: 0, label: "edge" }],
  });
  const tops = [...source.matchAll(/<rect [^>]*\by="([\d.]+)"/g)].map(([, y]) => Number(y));
  const [, labelTop] = /translate\([\d.]+,([\d.]+)\)"[^>]*>edge/.exec(source);
  expect(tops).toHaveLength(2);
  expect(Math.min(...tops)).toBeGreaterThan(Number(labelTop) + 14);
});

test("a group's units stay with one worker, until another has nothing else to do", () => {
  const units = ["a1", "a2", "a3", "a4", "b1", "b2"].map((unit) => ({ unit }));
  const take = takerOf({ group: (unit) => unit[0] }, units);
  const last = [];
  const taken = [0, 1, 0, 1, 1, 0, 1].map((worker) => {
    last[worker] = take(last[worker]);
    return last[worker]?.unit;
  });
  expect(taken).toEqual(["a1", "b1", "a2", "b2", "a3", "a4", undefined]);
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
