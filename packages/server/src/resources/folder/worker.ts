// The program of the thread that `CheckThread` starts.
import { parentPort } from "node:worker_threads";
import type { Content } from "../content.ts";
import { asRefusal } from "../resource-error.ts";
import type { CheckReply } from "./check-thread.ts";
import { type CheckCall, runCheck } from "./checks.ts";

parentPort!.on("message", async (call: CheckCall) => {
  try {
    const result = await runCheck(call);
    const bytes = (result as Partial<Content> | undefined)?.data?.buffer as ArrayBuffer | undefined;
    parentPort!.postMessage({ result } satisfies CheckReply, bytes && [bytes]);
  } catch (error) {
    parentPort!.postMessage({ problem: asRefusal(error).problems[0]! } satisfies CheckReply);
  }
});
