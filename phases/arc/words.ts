/** Sentences for the top of a report, whose reader may never have met ARC. */
export const IN_PLAIN_WORDS = {
  puzzle: "An ARC puzzle shows a few examples of a rule that turns one coloured grid into another.",
  signature:
    "A signature is a summary of a grid's shapes that ignores their position, their orientation and which colour is which.",
} as const;
