import { webcrypto } from "node:crypto";
import type { Logger, ServerOptions } from "@rask/server";
import { type JWTPayload, jwtVerify } from "jose";
import { codeOf, CommandError } from "../command-error.ts";
import type { ServeFlags } from "./flags.ts";

type Authenticate = ServerOptions["authenticate"];

/** The size of the hash. A shorter secret can be guessed offline from any one token. */
const MIN_SECRET_BYTES = 32;
/** The login service's clock may be ahead of ours, or behind. */
const CLOCK_TOLERANCE_SECONDS = 30;

/** The game's own check still runs afterwards, since it may hold bans that a token knows nothing of. */
export async function authenticateByJwt(
  { jwtIssuer: issuer, jwtAudience: audience }: ServeFlags,
  logger: Logger,
  gamesOwn: Authenticate,
): Promise<Authenticate> {
  const secret = Buffer.from(process.env.RASK_JWT_SECRET ?? "");
  if (secret.length < MIN_SECRET_BYTES) {
    throw new CommandError(
      `--jwt needs a secret of at least ${MIN_SECRET_BYTES} bytes in the environment variable ` +
        "RASK_JWT_SECRET. `openssl rand -hex 32` makes one.",
    );
  }
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await webcrypto.subtle.importKey("raw", secret, hmac, false, ["verify"]);
  const rules = {
    algorithms: ["HS256"],
    issuer,
    audience,
    clockTolerance: CLOCK_TOLERANCE_SECONDS,
  };

  return async (request) => {
    let claims: JWTPayload;
    try {
      claims = (await jwtVerify(request.token ?? "", key, rules)).payload;
    } catch (error) {
      const cause = request.token === undefined ? "NO_TOKEN" : codeOf(error);
      logger.info({ address: request.address, cause }, "A token was refused.");
      return undefined;
    }
    return gamesOwn ? gamesOwn(request) : claims;
  };
}
