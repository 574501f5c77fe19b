/** The two ways a run ends badly: the user's input (exit code 2) or our own failure (1). */

/** Bad input or usage. The message names the file, the place and the cause. */
export class InputError extends Error {
  override name = "InputError";
}

/** A figure that is not finite. It stops the run, so that it can never pass for a finding. */
export class NumericalError extends Error {
  override name = "NumericalError";
}

/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Tells the user what went wrong, and returns the exit code. Only a bug earns a stack trace. */
export function reportError(error: unknown): 1 | 2 {
  const isBug = [TypeError, ReferenceError].some((kind) => error instanceof kind);
  console.error(isBug ? error : `error: ${messageOf(error)}`);
  return error instanceof InputError ? 2 : 1;
}
