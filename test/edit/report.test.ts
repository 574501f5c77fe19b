/** The report of each verdict, from predictions that are right or wrong by design. */
import { expect, test } from "bun:test";
import { LABEL_WORDS } from "../../phases/edit/output/words.ts";
import { PROTOCOLS } from "../../phases/edit/protocol.ts";

import { pageOf, right, wrongOnTest } from "./pages.ts";

/** The arms; the answer; what the picture shows, with its wrong cells; the first deciding card. */
const CASES = {
  full_grid_edit_floor: [
    { raw_grid: wrongOnTest, signature_palette: right },
    /cannot tell: even a learner.*solved 1 of 1 .* left-out examples, and 0 of 1 .* test inputs/s,
    /best attempt at the test inputs is wrong.*Map of 2 wrong cells</s,
    /^pttest:.*not solved.*Whole grid/s,
  ],
  support: [
    { raw_grid: right, signature_palette: right },
    /On these puzzles, yes/,
    /with the signature solved(?!.*Map of)/s,
    /✓ solved.*Signature \+ palette/s,
  ],
  bounded_failure: [
    { raw_grid: right, signature_palette: wrongOnTest },
    /Not on these puzzles.*The second solved 1 of 1 .*, and 0 of 1/s,
    /furthest behind.*Map of 2 wrong cells</s,
    /^pttest:.*not solved.*Signature \+ palette.*2 cells needed repainting and did not get it.*information_gap/s,
  ],
  not_adjudicated: [
    { signature_only: right },
    /leaves out learners/,
    /best prediction.*Signature alone/,
    /Signature alone/,
  ],
};

test.each(Object.entries(CASES))("%s is told, and shown", (verdict, [arms, told, shown, card]) => {
  const page = pageOf(arms);
  const [words, picture] = page.split(/<div class="picture">|<\/header>/);
  expect(page.replaceAll("<wbr>", "")).toContain(`${verdict}</p>`);
  expect(words).toMatch(told);
  expect(picture).toMatch(shown);
  const [, first] = page.split("<article><h3>");
  expect(first).toMatch(card);
  expect(first).toMatch(/Right answer.*Prediction.*Predicted mask.*True mask/s);
  expect(page).not.toContain("How the networks trained");
});

test("support is no yes where sizes and colour counts alone solve as many", () => {
  const arms = { raw_grid: right, signature_palette: right };
  expect(pageOf({ ...arms, metadata_only: right })).toContain("These puzzles do not show it");
  expect(pageOf({ ...arms, metadata_only: wrongOnTest })).toContain("On these puzzles, yes");
});

test("every reason for a failure has its words", () => {
  const labels = new Set(PROTOCOLS.flatMap(({ labels }) => Object.keys(labels)));
  expect(Object.keys(LABEL_WORDS).sort()).toEqual([...labels, "unclassified"].sort());
});
