import { expect, test } from "vitest";
import { SocketWatch } from "../src/sessions/socket-watch.ts";

/** When it gives up on a socket that says nothing after time 0. */
function timeoutOf(watch) {
  for (;;) {
    const nowMs = watch.dueAt;
    try {
      watch.update(nowMs);
    } catch ({ code }) {
      return [code, nowMs];
    }
  }
}

test("a server that takes no pings has the time for three keepalives, whatever its silenceMs", () => {
  expect(timeoutOf(new SocketWatch(undefined, 2000, 0))).toEqual(["TIMEOUT", 15_000]);
  expect(timeoutOf(new SocketWatch(undefined, 40_000, 0))).toEqual(["TIMEOUT", 40_000]);
});

test("a page that was frozen asks before it blames the socket", () => {
  let pings = 0;
  const watch = new SocketWatch(() => pings++, 2000, 0);
  watch.update(60_000);
  expect(timeoutOf(watch)).toEqual(["TIMEOUT", 61_500]);
  expect(pings).toBe(3);
});
