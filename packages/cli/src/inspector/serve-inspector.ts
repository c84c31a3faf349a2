import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import type { Server } from "@rask/server";
import { describeFailure } from "../command-error.ts";
import { type Address, answer, listen } from "../listen.ts";
import { LOOPBACK } from "../serve/flags.ts";
import { Inspector } from "./inspector.ts";

const FILES = [
  ["/", "index.html", "text/html; charset=utf-8"],
  ["/page.js", "page.js", "text/javascript; charset=utf-8"],
  ["/style.css", "style.css", "text/css; charset=utf-8"],
] as const;

const HEADERS = new Map([
  ["Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'"],
  ["Cross-Origin-Resource-Policy", "same-origin"],
  ["X-Content-Type-Options", "nosniff"],
  ["Cache-Control", "no-store"],
]);

/** Serves the inspector's page, and at `/view` what it shows. */
export async function serveInspector(server: Server, port: number): Promise<Address> {
  const inspector = new Inspector(server);
  const files = new Map<string, [body: Uint8Array, type: string]>();
  for (const [path, name, type] of FILES) {
    files.set(path, [await readFile(new URL(`./inspector/${name}`, import.meta.url)), type]);
  }

  const http = createServer((request, response) => {
    const [path = "", query] = request.url!.split("?");
    const file = files.get(path);
    response.setHeaders(HEADERS);
    if (!isOwn(request, !!file)) {
      return answer(response, 403, "The inspector answers only its own page, at localhost.\n");
    }
    if (file) return answer(response, 200, ...file);
    if (path !== "/view") return answer(response, 404, "The inspector is at /.\n");
    try {
      const view = inspector.view(new URLSearchParams(query));
      answer(response, 200, JSON.stringify(view), "application/json");
    } catch (error) {
      // What a game keeps in `room.data` may throw when it is read.
      answer(response, 500, describeFailure(error));
    }
  });
  return listen(http, { what: "the inspector", flag: "--inspector-port", host: LOOPBACK, port });
}

/**
 * Any site can make a browser ask a port of loopback, also under a name of its own that it has pointed
 * there. Only a link to the page may come from elsewhere. Any port will do, as a tunnel has its own.
 */
function isOwn({ headers }: IncomingMessage, isPage: boolean): boolean {
  const { host = "", origin, "sec-fetch-site": site = "none" } = headers;
  if (!/^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i.test(host)) return false;
  if (origin !== undefined && origin !== `http://${host}`) return false;
  return isPage || site === "none" || site === "same-origin";
}
