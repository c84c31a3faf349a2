import { escapeControls } from "@rask/resource-formats";
import type { Resource, Server } from "@rask/server";
import { LOOPBACK, type ServeFlags } from "./flags.ts";

export type Ports = Pick<ServeFlags, "port" | "udpPort" | "metricsPort" | "inspectorPort">;

export interface Opened {
  /** What each flag's 0 has become. */
  readonly ports: Ports;
  /** For the user. The last has the game's address. */
  readonly lines: readonly string[];
}

/** Opens the ports that go with a server which is listening. */
export async function openSidePorts(
  server: Server,
  flags: ServeFlags,
  { url, port, udpPort }: { url: string; port: number; udpPort: number | undefined },
): Promise<Opened> {
  const ports: Ports = { port, udpPort };
  const lines = Array.from(server.resources, describe);
  if (udpPort !== undefined) lines.push(`Datagrams on UDP port ${udpPort}`);
  if (flags.metricsPort !== undefined) {
    const { serveMetrics } = await import("./metrics.ts");
    const { base, port } = await serveMetrics(
      server,
      flags.metricsPort,
      flags.metricsHost ?? LOOPBACK,
    );
    ports.metricsPort = port;
    lines.push(`Metrics on ${base}/metrics, health on ${base}/health`);
  }
  if (flags.inspectorPort !== undefined) {
    const { serveInspector } = await import("../inspector/serve-inspector.ts");
    const { base, port } = await serveInspector(server, flags.inspectorPort);
    ports.inspectorPort = port;
    lines.push(`Inspector on ${base}/`);
  }
  return { ports, lines: [...lines, `Listening on ${url}`] };
}

function describe({ name, id, data }: Resource): string {
  return `Loaded ${escapeControls(name)} (id ${id}, ${data.length} bytes)`;
}
