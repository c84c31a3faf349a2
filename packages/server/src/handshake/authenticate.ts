import { RaskError } from "@rask/connection";
import type { AuthenticationRequest } from "../options.ts";
import { errorOf, isRefusal } from "../rooms/refusal.ts";
import type { Visitor } from "./visitor.ts";

export type Claim = Pick<AuthenticationRequest, "token" | "room" | "kind" | "params">;

/** Returns the user, or throws why there is none. */
export async function authenticate(visitor: Visitor, claim: Claim): Promise<unknown> {
  const { authenticate: ask, reporter } = visitor.parts;
  if (!ask) return undefined;
  const { request, address } = visitor.arrival;
  const token = claim.token || undefined;
  const answer = await visitor
    .inGameCode(() => ask({ ...claim, token, request, address }))
    .catch((error: unknown) => {
      if (isRefusal(error)) return error;
      // The error's message and fields may quote the token.
      const name = error instanceof Error && error.name;
      reporter.logger.warn({ address, error: name }, "authenticate threw.");
      return undefined;
    });
  if (isRefusal(answer)) throw errorOf(answer);
  if (answer !== undefined && answer !== null && answer !== false) return answer;
  throw new RaskError("UNAUTHORIZED", "The server did not accept this client.");
}
