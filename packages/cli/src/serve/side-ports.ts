import { escapeControls } from "@rask/resource-formats";
import type { Resource, Server } from "@rask/server";
import { LOOPBACK, type ServeFlags } from "./flags.ts";

export type Ports = Pick<ServeFlags, "udpPort" | "metricsPort" | "inspectorPort">;

export interface Opened {
  /** What each flag's 0 has become. */
  readonly ports: Ports;
  /** Tell the user of those, and of the resources. */
  readonly lines: readonly string[];
}

/** Opens the ports that go with a game's own. `udpPort` is bound already. */
export async function openSidePorts(
  server: Server,
  { metricsPort, metricsHost = LOOPBACK, inspectorPort }: ServeFlags,
  udpPort: number | undefined,
): Promise<Opened> {
  const ports: Ports = { udpPort };
  const lines = Array.from(server.resources, describe);
  if (udpPort !== undefined) lines.push(`Datagrams on UDP port ${udpPort}`);
  if (metricsPort !== undefined) {
    const { serveMetrics } = await import("./metrics.ts");
    const { authority, port } = await serveMetrics(server, metricsPort, metricsHost);
    ports.metricsPort = port;
    lines.push(`Metrics on http://${authority}/metrics, health on http://${authority}/health`);
  }
  if (inspectorPort !== undefined) {
    const { serveInspector } = await import("../inspector/serve-inspector.ts");
    const { authority, port } = await serveInspector(server, inspectorPort);
    ports.inspectorPort = port;
    lines.push(`Inspector on http://${authority}/`);
  }
  return { ports, lines };
}

function describe({ name, id, data }: Resource): string {
  return `Loaded ${escapeControls(name)} (id ${id}, ${data.length} bytes)`;
}
