import { inspect } from "node:util";

/** A failure that the user can put right, so its message is all that is shown. */
export class CommandError extends Error {
  override readonly name = "CommandError";
}

/** Told by name, since a game's module may bring its own copies of these classes. */
const PLAIN = ["CommandError", "RaskError", "ResourceError", "WebrtcError", "ClusterError"];

export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error);
  return PLAIN.includes(error.name) ? error.message : (error.stack ?? error.message);
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}
