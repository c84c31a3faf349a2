import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "vitest";
import { freePort } from "../../packages/bench/src/network/free-port.ts";
import { requireProgram } from "./requirements.ts";

export interface TestRedis {
  readonly url: string;
  readonly port: number;
  /** Kills Redis, as a crash would. */
  stop(): Promise<void>;
  /** Starts it again on the same port, after stopping it if need be. It is empty unless told to SAVE. */
  restart(): Promise<void>;
  /** Makes Redis hang: connections stay open and nothing is answered. */
  pause(): void;
  resume(): void;
}

/** Starts a redis-server on a free loopback port. It ends with the test. */
export async function startRedis(context: TestContext, args: string[] = []): Promise<TestRedis> {
  const program = requireProgram(context, "REDIS_SERVER", "redis-server");
  const folder = await mkdtemp(join(tmpdir(), "rask-redis-"));
  const port = await freePort();
  let child: ChildProcess | undefined;

  async function stop(): Promise<void> {
    if (child?.kill("SIGKILL")) await once(child, "exit");
    child = undefined;
  }

  async function restart(): Promise<void> {
    await stop();
    const settings = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", folder, "--save", ""];
    const started = spawn(program, [...settings, ...args], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    child = started;
    await new Promise<void>((resolve, reject) => {
      let log = "";
      started.stdout.on("data", (text) => {
        log += text;
        if (log.includes("Ready to accept connections")) resolve();
      });
      started.on("error", reject);
      started.on("close", () => reject(new Error(`redis-server did not start:\n${log}`)));
    });
  }

  context.onTestFinished(async () => {
    await stop();
    await rm(folder, { recursive: true });
  });
  await restart();
  return {
    url: `redis://127.0.0.1:${port}`,
    port,
    stop,
    restart,
    pause: () => void child?.kill("SIGSTOP"),
    resume: () => void child?.kill("SIGCONT"),
  };
}

/** The same with only TLS, under a certificate from `loopbackCertificate`. */
export async function startTlsRedis(context, { certFile, keyFile }, args: string[] = []) {
  const port = await freePort();
  await startRedis(context, [
    ...["--port", "0", "--tls-port", `${port}`, "--tls-auth-clients", "no"],
    ...["--tls-cert-file", certFile, "--tls-key-file", keyFile, "--tls-ca-cert-file", certFile],
    ...args,
  ]);
  return { url: `rediss://127.0.0.1:${port}` };
}
