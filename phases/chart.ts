/**
 * Do GaussianGPT's predictions change when only the window's origin does, and does training that away
 * improve long scenes? With no command, this runs the whole study: read chart/commands/study.ts, beside
 * specs/chart-audit.md and specs/chart-study.md.
 */

import { auditCommand } from "./chart/commands/audit.ts";
import { controlCommand } from "./chart/commands/control.ts";
import { evaluateCommand } from "./chart/commands/evaluate.ts";
import { eventsCommand } from "./chart/commands/events.ts";
import { exportCommand } from "./chart/commands/export.ts";
import { forDecoderCommand } from "./chart/commands/for-decoder.ts";
import { generateCommand } from "./chart/commands/generate.ts";
import { wholeStudy } from "./chart/commands/study.ts";
import { pretrainCommand, trainCommand } from "./chart/commands/train.ts";
import { main, type Study } from "./run/mod.ts";

const study: Study = {
  name: "chart",
  description: "Chart-consistent column events for GaussianGPT: the whole study, or one part of it",
  ...wholeStudy,
  subcommands: [
    eventsCommand,
    generateCommand,
    forDecoderCommand,
    auditCommand,
    controlCommand,
    pretrainCommand,
    trainCommand,
    evaluateCommand,
    exportCommand,
  ],
};

export default study;
if (import.meta.main) await main(import.meta.path, study);
