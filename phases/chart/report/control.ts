/** The control's report. */

import type { Rollout } from "../../gaussiangpt/mod.ts";
import {
  barChart,
  type Content,
  figure,
  gateTable,
  type Html,
  heldIn,
  html,
  linePlot,
  NOT_APPLICABLE,
  type Opening,
  paragraph,
  type Report,
  sideBySide,
  table,
  terms,
} from "../../run/mod.ts";
import type { Audited } from "../control/audits.ts";
import { ORIGIN_CHANGE_Y, PLANT, variantTitle } from "../control/design.ts";
import type { ControlConclusion } from "../control/result.ts";
import { type JudgedGate, withBounds } from "../gates/gate.ts";
import { ARM_NAMES } from "../training/arms.ts";
import { armsPlot, armsTable } from "./arms.ts";
import { failuresOf, failureWords } from "./audit.ts";
import { HARD_TESTS } from "./effects.ts";
import { divergenceMap, fullDotOf, MAP_KEY } from "./pictures.ts";
import { BLOCK, markedScene } from "./scenes.ts";
import { ARM_WORDS, AUDIT_WORDS, explained, gateTerms } from "./terms.ts";
import { ends, GATES, listed, RECEIPT, stacked, statusBadge } from "./words.ts";

const CONTROL_WORDS = {
  G2: "The gate that asks whether predictions jump where the window moves. The study goes on only if it passes.",
  "Plant and sham":
    "The plant is a model that was taught the jump. A sham was trained alike, but has no jump that is special to the window's moves.",
};

type Variants = ControlConclusion["found"]["variants"];
type Audits = Record<string, Audited & { shown: Rollout }>;

const G2_TESTS: Record<string, string> = {
  median_js_over_noise: "Median JS over replay noise",
  origin_change_excess: "Excess JS at origin changes",
  coupled_divergence: "Coupled divergence",
  jump_over_dropout_noise: "JS over dropout noise",
  coupled_divergence_with_seam: "Correlation with seams",
};

export function controlOpening({ receipt: { branch }, found }: ControlConclusion): Opening {
  const named = (status: string) => {
    const own = found.variants.filter(
      (one) => one.g2.status === status && one.expected && one.expected !== status,
    );
    return listed(own.map((one) => variantTitle(one).toLowerCase()));
  };
  const [plant] = found.variants;
  const fooled = named("pass") && `The test wrongly said yes to ${named("pass")}.`;
  const weaker = found.variants.filter(({ expected, g2 }) => !expected && g2.status === "fail");
  const missed = listed(weaker.map(({ defect }) => String(defect.rate)));
  const [answer, cause] = {
    controls_as_expected: [
      missed
        ? "Only if it were strong enough. It found the planted defect and was not fooled by three shams, but it missed a weaker defect."
        : "Yes. It found the planted defect, and was not fooled by three shams.",
      "The test said yes to the first, and no to all of the others.",
    ],
    plant_missed: [
      "No. It missed the planted defect.",
      `The test said no to the first: it found that ${failureWords(failuresOf(plant.g2))}. ${fooled}`.trim(),
    ],
    sham_passed: [
      plant.g2.status === "pass"
        ? "It found the planted defect, but a sham fooled it too."
        : "A sham fooled it, and it could not judge the planted defect.",
      fooled,
    ],
    undecided: [
      "This run cannot say.",
      `The test had too little to go on for ${named("undecided")}.`,
    ],
  }[branch];
  const removed = found.removal.filter(({ status }) => status === "pass").length;
  const trained = found.removal.some(({ status }) => status === NOT_APPLICABLE)
    ? "Too few scenes were measured to say whether training removes the defect."
    : `Of the study's ${found.removal.length} ways of training, ${removed || "none"} then clearly removed most of the defect.`;
  return {
    question: "If a model had the defect that the chart study looks for, would the study find it?",
    answer,
    lead: `The study looks for predictions that jump where a scene generator's window moves. We planted such a jump in one small model, called the plant, and made three shams: a model with no defect, one with it in the wrong place, and one with it everywhere.\n\n${cause} ${trained}`,
    trust: [
      "The plant was tuned in pilot runs until the test found it, so a pass is no blind prediction. No sham was tried in those runs.",
      missed !== "" &&
        `The test missed the same defect when it was planted at a rate of ${missed}, in place of ${plant.defect.rate}. A real one may be as weak.`,
      "Each model was trained once, on generated rooms.",
    ],
    deciding: found.expectations,
  };
}

function excessPlot(variants: Variants): Html {
  const said = { pass: "found", fail: "not found", undecided: "undecided" };
  return barChart({
    title: "How much more a prediction changes where the window really moves",
    xLabel: "excess over similar steps, as a share (1 is 100%)",
    places: 2,
    bars: variants.flatMap((variant) => {
      const { estimate, low, high } = withBounds(variant.g2.checks.origin_change_excess.value);
      const label = `${variantTitle(variant)}: ${said[variant.g2.status]}`;
      const muted = variant.expected === "fail";
      return estimate === null ? [] : { label, value: estimate, ...ends(low, high), muted };
    }),
    xMarks: [{ at: 0.25, label: "0.25 is needed" }],
    caption:
      "This is one of the five things that the test asks. The words after each name are the whole test's answer.",
    source: GATES,
  });
}

function testCell({ results }: JudgedGate, name: string): Html {
  const [{ figure, status }] = results.filter((result) => result.name === name);
  const { estimate, low, high } = withBounds(figure);
  return html`${statusBadge(status)}${estimate !== null && html`<br>${stacked(estimate, low, high)}`}`;
}

function gatesSection(variants: Variants, audits: Audits): Html {
  const tests = variants.map((variant) => [
    variantTitle(variant),
    statusBadge(variant.g2.status),
    ...Object.keys(G2_TESTS).map((name) => testCell(variant.g2, name)),
  ]);
  const required = Object.entries(G2_TESTS).map(
    ([name, title]) =>
      `“${title}”, ${variants[0].g2.checks[name].required.replace(",", " with its")}`,
  );
  const most = fullDotOf(audits[PLANT.name].tables.effects ?? []);
  const maps = variants.map((variant) => {
    const { shown, tables } = audits[variant.name];
    const own = (tables.effects ?? []).filter(({ scene }) => scene === tables.scenes?.[0].scene);
    const caption = [variantTitle(variant), heldIn(`audits/${variant.name}/effects.csv`)];
    return figure(caption, divergenceMap(shown, own, most));
  });
  return explained(
    "What G2 saw in each model",
    paragraph(`G2 passes only if all five of its tests do. They require: ${required.join("; ")}.`),
    table(["Model", "G2", ...Object.values(G2_TESTS)], tests, GATES),
    paragraph(
      `Below is each model's first scene from above: ${MAP_KEY} A dot's area shows its column's JS, on one scale for all. The plant's dots should follow the lines.`,
    ),
    sideBySide(maps),
  );
}

function plantSection(variants: Variants): Html {
  const rows = variants.map((variant) => {
    const { row, gates } = variant;
    const others = [gates.G0, gates.G1, gates.G3].map((one) => statusBadge(one?.status));
    const drawn = [row.defect_share_at_origin_changes, row.defect_share_elsewhere];
    return [variantTitle(variant), row.defect_rate, ...drawn, row.empty_share, ...others];
  });
  const header = [
    "Defect rate in training",
    "Drawn at origin changes",
    "Drawn elsewhere",
    "Empty columns",
  ];
  return explained(
    "The defect",
    paragraph(
      "All models start from one base model, and end their training on windows that were cut from generated rooms. ",
      `In the plant's windows, columns at an even x and at y = ${ORIGIN_CHANGE_Y}, counted from the origin, often have a stray voxel under the floor. `,
      "That y is where an origin change falls, and a second origin makes an even x odd. The table shows how often each model then drew such a voxel in its own scenes. ",
      "It also gives the audit's other gates: G0 checks the measurement, G1 that enough states have a second origin, and G3 whether features change too.",
    ),
    table(["Model", ...header, "G0", "G1", "G3"], rows, "models.csv"),
  );
}

function powerSection({ receipt: { power }, found: { variants } }: ControlConclusion): Content {
  // Scenes that are too few to judge G2 tell nothing of its power, however often they are drawn.
  if (variants.some(({ g2 }) => g2.status === "undecided")) return null;
  const byModel = [...Map.groupBy(power, ({ model }) => model)];
  const rows = byModel.map(([model, own]) => {
    const [{ g2 }] = variants.filter(({ name }) => name === model);
    const sizes = HARD_TESTS.map((name) => testCell(g2, name));
    const enough = own.find((row) => row.power >= 0.8)?.scenes;
    const needed = enough ? `${enough}` : `not reached by ${own.at(-1)?.scenes}`;
    return [`${own[0].defect_rate}`, ...sizes, needed];
  });
  return explained(
    "How many scenes a defect needs",
    paragraph(
      "The power is the share of simulated audits in which G2 passes. Each draws its scenes at random from those that one model generated, so the curves are rough. ",
      "To plan an audit, find the row that is nearest to the effect that you would not want to miss. The weakest of its figures sets the number of scenes.",
    ),
    linePlot({
      title: "The power of G2",
      xLabel: "scenes in the audit",
      yLabel: "share of audits that pass",
      series: byModel.map(([, own]) => ({
        name: `defect rate ${own[0].defect_rate}`,
        points: own.map(({ scenes, power }) => ({ x: scenes, y: power })),
      })),
      yMarks: [{ at: 0.8, label: "four in five" }],
      source: "power.csv",
    }),
    table(
      [
        "Defect rate",
        ...HARD_TESTS.map((name) => G2_TESTS[name]),
        "Scenes for four passes in five",
      ],
      rows,
      ["power.csv", GATES],
    ),
  );
}

function armsSection({ figures, removal, checks }: ControlConclusion["found"]): Html {
  const rows = { figures, latent: true };
  return explained(
    "Training the defect away",
    terms(ARM_WORDS),
    paragraph(
      "Each of the study's five arms fine-tunes the plant on rooms without the defect, and is measured on rooms that no model has seen. ",
      "Which arm does best is a finding, and decides nothing. The method here is chart-event consistency.",
    ),
    armsPlot(
      rows,
      "coupled_divergence",
      ARM_NAMES,
      "How often the origin changes what is drawn at an origin change",
    ),
    gateTable([...removal, ...checks.map(({ result }) => result)]),
    heldIn(RECEIPT),
    armsTable(rows, () => true),
  );
}

export function controlReport(concluded: ControlConclusion, audits: Audits): Report {
  const { variants, expectations } = concluded.found;
  return {
    title: "The chart study's control",
    ...controlOpening(concluded),
    picture: [excessPlot(variants), markedScene(audits[PLANT.name].shown, "A scene by the plant.")],
    terms: gateTerms({ ...CONTROL_WORDS, ...AUDIT_WORDS }, expectations),
    gates: expectations,
    body: [
      BLOCK,
      plantSection(variants),
      gatesSection(variants, audits),
      powerSection(concluded),
      armsSection(concluded.found),
    ],
  };
}
