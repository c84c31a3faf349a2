import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Hosts } from "../harness/match.ts";

/** These exist only inside the two namespaces, which have no other link and no route out. */
const SERVER_ADDRESS = "10.77.0.1";
const CLIENT_ADDRESS = "10.77.0.2";
const SUBNET = "10.77.0.0/30";
const DEVICE = "wire";
/** With a delay, what comes for the clients passes these two first. */
const [TAP, BOTTLENECK] = ["far", "narrow"];

export interface Cap {
  readonly bitsPerSecond: number;
  /** A packet that would wait longer than this is dropped. */
  readonly queueMs: number;
}

type Command = readonly string[];

function run([command, ...args]: Command): string {
  const { status, stdout, stderr, error } = spawnSync(command!, args, { encoding: "utf8" });
  if (status === 0) return stdout;
  throw new Error(`${[command, ...args].join(" ")}: ${error?.message ?? stderr.trim()}`);
}

function isInstalled(tool: string): boolean {
  return (process.env.PATH ?? "").split(":").some((folder) => existsSync(join(folder, tool)));
}

/** Why this machine cannot make a network with this round trip, if it cannot. */
export function obstacle(roundTripMs: number): string | undefined {
  if (process.platform !== "linux") return "network namespaces need Linux";
  const packages = {
    unshare: "util-linux",
    nsenter: "util-linux",
    ip: "iproute2",
    nft: "nftables",
    ...(roundTripMs > 0 && { vde_switch: "vde-switch", wirefilter: "vde-wirefilter" }),
  };
  const missing = Object.entries(packages).find(([tool]) => !isInstalled(tool));
  if (missing) return `${missing[0]} is not on the PATH (Debian: ${missing[1]})`;
  const probe = roundTripMs > 0 ? "ip tuntap add mode tap" : "nft add table inet loss";
  try {
    run(["unshare", "--net", ...probe.split(" ")]);
    return undefined;
  } catch (error) {
    return `it needs root and a kernel that allows this: ${(error as Error).message}`;
  }
}

/**
 * Two network namespaces, for servers and for clients, joined by a link that delays and drops below
 * TCP. They have no names, and what holds them ends when its input closes: even if this process is
 * killed, they go with it.
 */
export class LossyNetwork implements Hosts {
  readonly serverAddress: string = SERVER_ADDRESS;
  serverPrefix: Command = [];
  clientPrefix: Command = [];
  readonly #children: ChildProcess[] = [];
  #folder: string | undefined;
  #filter: ChildProcess | undefined;

  async open(roundTripMs: number): Promise<void> {
    process.once("exit", this.close);
    const [serverPid, clientPid] = [await this.#namespace(), await this.#namespace()];
    const enter = (pid: string): Command => ["nsenter", "--target", pid, "--net"];
    this.serverPrefix = enter(serverPid);
    this.clientPrefix = enter(clientPid);
    if (roundTripMs > 0) await this.#joinWithDelay(roundTripMs / 2);
    else {
      const pair = `ip link add ${DEVICE} type veth peer name ${DEVICE} netns ${clientPid}`;
      run([...this.serverPrefix, ...pair.split(" ")]);
    }
    run([...this.serverPrefix, "ip", "address", "add", `${SERVER_ADDRESS}/30`, "dev", DEVICE]);
    run([...this.clientPrefix, "ip", "address", "add", `${CLIENT_ADDRESS}/30`, "dev", DEVICE]);
    this.#onBoth("ip", "link", "set", "lo", "up");
    // One segment to a packet, as on a wire: otherwise several would be dropped or passed as one.
    this.#onBoth("ip", "link", "set", DEVICE, "gso_max_segs", "1", "up");
  }

  /** Limits the way to the clients. It needs a delay. TCP then has Linux's default, CUBIC. */
  cap({ bitsPerSecond, queueMs }: Cap): void {
    const bucket = `tbf rate ${bitsPerSecond}bit burst 1600 latency ${queueMs}ms`;
    run([...this.clientPrefix, ...`tc qdisc replace dev ${BOTTLENECK} root ${bucket}`.split(" ")]);
    this.#onBoth(...`ip route replace ${SUBNET} dev ${DEVICE} congctl cubic`.split(" "));
  }

  /** Drops everything in both directions, or nothing. It needs a delay. */
  set isDown(isDown: boolean) {
    this.#filter!.stdin!.write(`loss ${isDown ? 100 : 0}\n`);
  }

  /** Drops this share of the packets that arrive at either end, at random, and begins to count. */
  drop(percent: number): void {
    const chance = percent > 0 ? `iif "${DEVICE}" numgen random mod 100 < ${percent} drop;` : "";
    const chains = [
      `chain out { type filter hook output priority 0; oif "${DEVICE}" counter; }`,
      `chain in { type filter hook input priority 0; ${chance} iif "${DEVICE}" counter; }`,
    ];
    this.#onBoth("nft", `table inet loss { ${chains.join("; ")}; }`);
  }

  /** Ends that loss, and returns the percentage of packets that did not arrive, for any reason. */
  heal(): number {
    let [sent, arrived] = [0, 0];
    for (const listing of this.#onBoth("nft", "list", "table", "inet", "loss")) {
      const counts = [...listing.matchAll(/packets (\d+)/g)].map((match) => Number(match[1]));
      sent += counts[0]!;
      arrived += counts[1]!;
    }
    this.#onBoth("nft", "delete", "table", "inet", "loss");
    return Math.max(0, 100 * (1 - arrived / sent));
  }

  readonly close = (): void => {
    process.off("exit", this.close);
    for (const child of this.#children) child.kill("SIGKILL");
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  };

  #onBoth(...command: Command): string[] {
    return [this.serverPrefix, this.clientPrefix].map((prefix) => run([...prefix, ...command]));
  }

  #start([command, ...args]: Command): ChildProcess {
    const child = spawn(command!, args, { stdio: ["pipe", "pipe", "ignore"] });
    this.#children.push(child);
    child.stdout!.resume();
    return child;
  }

  /** Returns the id of the process that holds it. */
  async #namespace(): Promise<string> {
    const holder = this.#start(["unshare", "--net", "cat"]);
    // Until `cat` answers, the process may still be in the machine's own namespace.
    holder.stdin!.write("\n");
    await once(holder.stdout!, "data", { signal: AbortSignal.timeout(10_000) });
    return String(holder.pid);
  }

  /** Tap devices, with `wirefilter` between them. Unlike netem, that works on any kernel. */
  async #joinWithDelay(delayMs: number): Promise<void> {
    this.#folder = mkdtempSync(join(tmpdir(), "rask-bench-"));
    const hub = join(this.#folder, "hub");
    run([...this.serverPrefix, "ip", "tuntap", "add", "dev", DEVICE, "mode", "tap"]);
    // A queue at the sender itself would slow TCP down in a way that a router's does not.
    for (const command of [
      "link add name bridge arp off up type bridge",
      `tuntap add dev ${TAP} mode tap`,
      `link add ${DEVICE} type veth peer name ${BOTTLENECK}`,
      `link set ${TAP} master bridge up`,
      `link set ${BOTTLENECK} master bridge up`,
    ]) {
      run([...this.clientPrefix, "ip", ...command.split(" ")]);
    }
    this.#start([...this.serverPrefix, "vde_switch", "--hub", "--tap", DEVICE, "--sock", hub]);
    for (let tries = 0; !existsSync(join(hub, "ctl")); tries++) {
      if (tries === 200) throw new Error("vde_switch did not start.");
      await sleep(50);
    }
    const filter = ["wirefilter", "-v", `${hub}:tap://${TAP}`, "-d", String(delayMs)];
    this.#filter = this.#start([...this.clientPrefix, ...filter]);
  }
}
