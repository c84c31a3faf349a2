import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer as createHttpServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createServer, type DatagramTransport, folderStore } from "@rask/server";
import { webrtc } from "@rask/webrtc/server";
import { gameOptions } from "./game-options.ts";

export const DEFAULT_PORT = 8420;

const FILES = [
  ["/", "index.html", "text/html"],
  ["/page.js", "page.js", "text/javascript"],
  ["/style.css", "style.css", "text/css"],
] as const;

export interface DemoOptions {
  /** The folder of the built page. */
  page: string;
  resources: string;
  /** A folder in which games outlive a restart. */
  saves?: string | undefined;
  host: string;
  /** Without it: `DEFAULT_PORT`, or a free one if that is busy. */
  port?: number;
}

export interface Demo {
  readonly address: AddressInfo;
  /** Why there is no datagram lane, if there is none. */
  readonly laneProblem: string | undefined;
  close(): Promise<void>;
}

/** Serves the page and the game on one port. */
export async function startDemo(options: DemoOptions): Promise<Demo> {
  const { page, resources, saves, host, port } = options;
  let datagrams: DatagramTransport | undefined;
  let laneProblem: string | undefined;
  const http = createHttpServer(await servePage(page, () => !!datagrams));
  const address = await listen(http, host, port);
  try {
    datagrams = webrtc({ host: address.address });
  } catch (error) {
    laneProblem = (error as Error).message;
  }

  const store = saves === undefined ? undefined : folderStore(saves);
  const server = createServer({
    ...gameOptions,
    resources: { folder: resources },
    datagrams,
    store,
  });
  async function close(): Promise<void> {
    await server.close();
    datagrams?.close?.();
    http.close();
    http.closeAllConnections();
  }
  await server.attach(http).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return { address, laneProblem, close };
}

async function listen(http: Server, host: string, port: number | undefined): Promise<AddressInfo> {
  try {
    await once(http.listen(port ?? DEFAULT_PORT, host), "listening");
    return http.address() as AddressInfo;
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === "EADDRINUSE" && port === undefined) return listen(http, host, 0);
    throw new Error(`Cannot listen (${message}). Try another --port or --host.`, { cause });
  }
}

async function servePage(folder: string, hasLane: () => boolean): Promise<RequestListener> {
  const files = new Map<string, { type: string; text: string }>();
  for (const [path, name, type] of FILES) {
    files.set(path, { type, text: await readFile(join(folder, name), "utf8") });
  }
  return (request, response) => {
    const path = request.url!.split("?")[0]!;
    const file = files.get(path);
    response.writeHead(file ? 200 : 404, {
      "content-type": `${file?.type ?? "text/plain"}; charset=utf-8`,
      "cache-control": "no-cache",
    });
    const text = file?.text ?? "Not found.\n";
    response.end(path === "/" && !hasLane() ? text.replace(" data-datagrams", "") : text);
  };
}
