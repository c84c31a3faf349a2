// The process of one version of the rules. It does what `rask dev` orders.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { register as registerRequire } from "tsx/cjs/api";
import { register as registerImport } from "tsx/esm/api";
import { codeOf, describeFailure } from "../../command-error.ts";
import { exitWhenWritten, outliveReaders, printError } from "../../output.ts";
import { STOP_SIGNALS } from "../../signals.ts";
import type { Failure, News, Order } from "../messages.ts";
import { DevServer } from "./dev-server.ts";

/** Without `rask dev` nobody ends a process that cannot close. */
const ORPHAN_MS = 8000;
/** A path before a line and a column. */
const PLACE = /(\b[A-Z]:\\|\/)[^:\n]+(?=:\d+:\d+)/g;

const tell = (news: News): Promise<unknown> =>
  new Promise((resolve) => process.send!(news, resolve));
const server = new DevServer((room, save) => tell({ type: "saved", room, save }));

function imported(file: string): void {
  if (!/[\\/]node_modules[\\/]/.test(file)) void tell({ type: "imported", file });
}

function failureOf(error: unknown): Failure {
  const codes = `${codeOf(error)} ${codeOf((error as Error | undefined)?.cause)}`;
  const message = describeFailure(error);
  const failure = { type: "failed", message } as const;
  // `require` forgets a file that failed, so only the error says where it is.
  for (const [file] of message.matchAll(PLACE)) if (existsSync(file)) imported(file);
  if (/EADDRINUSE|PORT_UNAVAILABLE/.test(codes)) return { ...failure, cause: "port" };
  if (/MODULE_NOT_FOUND/.test(codes)) return { ...failure, cause: "missing" };
  return { ...failure, cause: server.isAtRules ? "rules" : "other" };
}

async function obey(order: Order, socket?: Socket): Promise<unknown> {
  if (order.type === "connection") return socket && server.take(socket);
  if (order.type === "load") {
    await server.load(order).finally(() => {
      Object.keys(createRequire(import.meta.url).cache).forEach(imported);
    });
    return tell({ type: "loaded" });
  }
  if (order.type === "open") return tell({ type: "opened", ...(await server.open(order)) });
  await server[order.type]().catch((error: unknown) => printError(describeFailure(error)));
  return exitWhenWritten();
}

registerRequire();
registerImport({ onImport: (url) => url.startsWith("file:") && imported(fileURLToPath(url)) });
outliveReaders();
// Ctrl-C reaches every process of a terminal, and `rask dev` ends this one in good order.
for (const signal of STOP_SIGNALS) process.on(signal, () => {});
process.on("message", (order: Order, socket) => {
  obey(order, socket as Socket).catch((error) => tell(failureOf(error)));
});
process.on("disconnect", () => {
  setTimeout(() => process.exit(), ORPHAN_MS);
  void obey({ type: "stop" });
});
process.on("uncaughtException", (error) => {
  if (!server.isOpen) return void tell(failureOf(error));
  printError(`${describeFailure(error)}\nNothing caught this, so it would have ended rask serve.`);
});
