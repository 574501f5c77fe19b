/** One report, in its three forms. */
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import {
  bullets,
  card,
  gate,
  html,
  paragraph,
  section,
  table,
  yourCopy,
} from "../../phases/run/mod.ts";
import { reportFiles } from "../../phases/run/reporting/files.ts";
import { terminalText } from "../../phases/run/reporting/terminal.ts";

function formsOf(parts = {}, standing = { kind: "binding", reasons: [] }) {
  const outcome = {
    receiptFile: "receipt.json",
    receipt: { branch: "the_verdict" },
    gates: [gate({ name: "error", subject: "The error", figure: 3, threshold: { at_most: 2 } })],
    report: {
      title: "Mine",
      question: "Is it so?",
      answer: "It is not.",
      lead: "We looked.",
      body: [],
      markdownFile: "report.md",
      ...parts,
    },
  };
  const files = reportFiles(outcome, standing);
  const terminal = terminalText({ ...outcome, files }, standing);
  return { files, forms: [files["report.html"], files["report.md"], terminal] };
}

test("each part of a report reaches the forms that it is meant for", () => {
  const { forms } = formsOf({
    trust: ["One draw.", false],
    figures: section("Scores", table(["Arm", "Share"], [["wide", 0.25]])),
    body: section("Drawn", paragraph("Pictures.")),
    appendix: section("More", bullets(["A detail."])),
    limits: "Nothing else.",
  });
  const reach = (text) => forms.map((form) => form.includes(text));
  for (const text of [
    "Is it so?",
    "It is not.",
    "We looked.",
    "One draw.",
    "The error is 3",
    "0.250",
  ])
    expect(reach(text), text).toEqual([true, true, true]);
  for (const text of ["A detail.", "Nothing else."])
    expect(reach(text)).toEqual([true, true, false]);
  expect(reach("Pictures.")).toEqual([true, false, false]);
  expect(forms[1]).toContain("| wide | 0.250 |");
  expect(forms[2]).toContain("Arm   Share\nwide  0.250");
});

test("a binding run claims only its commit, and shows its amendments before its verdict", () => {
  const standing = { kind: "binding", reasons: [], amendments: ["The gate was loosened."] };
  for (const form of formsOf({}, standing).forms) {
    expect(form).toMatch(/committed before this run.*Amended.*The gate was loosened.*verdict/is);
    expect(form).not.toMatch(/beforehand|fixed before/);
  }
  expect(formsOf().forms.join()).not.toContain("Amended");
});

test("users' text stays text in the Markdown", async () => {
  const awkward = fc.string({ unit: fc.constantFrom(..."a1._'\"\\`*=+-|<>&#[])!~"), minLength: 1 });
  await fc.assert(
    fc.property(awkward, (text) => {
      const { files } = formsOf({ appendix: [paragraph(text), bullets([text])] });
      const plain = Bun.escapeHTML(text).replaceAll("&#x27;", "'");
      expect(Bun.markdown.html(files["report.md"])).toEndWith(
        `<p>${plain}</p>\n<ul>\n<li>${plain}</li>\n</ul>\n`,
      );
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("only a long page has a list of contents", () => {
  const pageWith = (count) =>
    formsOf({ body: Array.from({ length: count }, () => section("<Part>", "text")) }).forms[0];
  expect(pageWith(3)).not.toContain("<nav");
  const links = [...pageWith(4).matchAll(/<a href="#([^"]+)">(.*?)<\/a>/g)];
  expect(new Set(links.map(([, id]) => id)).size).toBe(5);
  for (const [, id, heading] of links) expect(pageWith(4)).toContain(`id="${id}"><h2>${heading}<`);
});

test("a catalogue is cut into pages of under a megabyte, and links follow their cards", () => {
  const cards = Array.from({ length: 25 }, (_, i) =>
    card(html`<span id="case-${i}">${i}</span>`, "é".repeat(40_000)),
  );
  const body = html`<a href="#case-24">the last</a>`;
  const { files } = formsOf({
    body,
    catalogue: { heading: "All", cards },
    markdownFile: undefined,
  });
  expect(Object.keys(files)).toEqual(["report.html", "report-2.html", "report-3.html"]);
  for (const page of Object.values(files)) expect(Buffer.byteLength(page)).toBeLessThan(1e6);
  const drawn = [
    ...Object.values(files)
      .join()
      .matchAll(/id="case-(\d+)"/g),
  ];
  expect(drawn.map(([, i]) => Number(i))).toEqual([...cards.keys()]);
  expect(files["report.html"]).toContain('href="report-3.html#case-24"');
});

test("a command is spelt from its options, and names the inputs to bring", () => {
  const options = {
    seed: 0,
    dev: true,
    off: false,
    none: undefined,
    arm: ["a", `b=${yourCopy("b")}`],
  };
  const [page] = formsOf({ rerun: ["bun", "mine.ts", options] }).forms;
  expect(page.replace(/<[^>]*>/g, "")).toMatch(
    /bun mine.ts --seed 0 --dev --arm a --arm b=inputs\/b\n.*inputs at inputs\/b,/,
  );
});
