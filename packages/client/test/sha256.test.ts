import { createHash } from "node:crypto";
import { expect, test, vi } from "vitest";
import { sha256 } from "../src/resources/sha256.ts";

test.for([0, 1, 55, 56, 63, 64, 65, 2 ** 21 + 3])(
  "without crypto.subtle, %i bytes hash as in Node",
  async (length, context) => {
    vi.stubGlobal("crypto", {});
    context.onTestFinished(() => vi.unstubAllGlobals());
    const data = Uint8Array.from({ length }, (_, at) => at * 31);
    let turns = 0;
    const clock = { schedule: (_, next) => queueMicrotask(next) ?? turns++ };
    expect(await sha256(data, clock)).toBe(createHash("sha256").update(data).digest("hex"));
    expect(turns).toBe(Math.floor(length / 2 ** 20));
  },
);
