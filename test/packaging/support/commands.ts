import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter } from "node:path";

/** A user's environment: without what lets a script of this checkout find its packages. */
export function userEnvironment(more = {}) {
  const ours =
    /^(NODE_PATH|NODE_ENV|INIT_CWD|npm_(package|lifecycle)_.*|npm_config_(local_prefix|package|call|yes|frozen_lockfile|verify_deps_before_run))$/;
  const kept = Object.entries(process.env).filter(([name]) => !ours.test(name));
  const path = process.env.PATH.split(delimiter).filter((part) => !part.endsWith(".bin"));
  return { ...Object.fromEntries(kept), PATH: path.join(delimiter), ...more };
}

/** Starts a program in a process group of its own, so that `stop` also reaches what npx starts. */
export function start(cwd, [program, ...args], env = {}) {
  const child = spawn(program, args, {
    cwd,
    env: userEnvironment(env),
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  const started = {
    stdout: "",
    stderr: "",
    /** Undefined while it runs. */
    status: undefined,
    ended: once(child, "close").then(([status, signal]) => (started.status = status ?? signal)),
    async stop() {
      try {
        if (started.status === undefined) process.kill(-child.pid, "SIGKILL");
      } catch (error) {
        if (error.code !== "ESRCH") throw error;
      }
      await started.ended;
    },
  };
  child.stdout.setEncoding("utf8").on("data", (text) => (started.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (started.stderr += text));
  return started;
}

/** Runs a program to its end and returns its output. Throws unless its status is 0. */
export async function run(cwd, command, { env = {}, timeoutMs = 40_000 } = {}) {
  const started = start(cwd, command, env);
  const timer = setTimeout(started.stop, timeoutMs);
  const status = await started.ended.finally(() => clearTimeout(timer));
  if (status === 0) return started.stdout;
  const outcome = status === "SIGKILL" ? "did not end by itself" : `ended with ${status}`;
  throw new Error(`${command.join(" ")} ${outcome}:\n${started.stdout}${started.stderr}`);
}
