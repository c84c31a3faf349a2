import {
  COPY,
  isTracked,
  LANE,
  type LaneName,
  Link,
  RaskError,
  TokenBucket,
} from "@rask/connection/internal";
import { LossDetector } from "@rask/loss-detector";
import type { Message } from "@rask/protocol-codec";
import type { Downlink, OutboxReceipt } from "@rask/replication/internal";
import { ResourceChannel } from "../resources/resource-channel.ts";
import type { Session, SessionHost } from "./session.ts";
import type { Settings, Welcome } from "../net/settings.ts";
import type { Socket } from "../net/socket.ts";

/** Joins a link and the resource messages to a client. It keeps within the server's limits. */
export class NativeSession implements Session {
  readonly #settings: Settings;
  readonly #host: SessionHost;
  readonly #link: Link<OutboxReceipt, Downlink>;
  readonly #pace: TokenBucket;
  readonly #resources: ResourceChannel;
  #stateDueAt: number = 0;

  constructor(settings: Settings, socket: Socket, welcome: Welcome, host: SessionHost) {
    const { wire, clock, options } = settings;
    const { tickRate, silenceMs, messagesPerSecond, messageBurst } = settings.welcome;
    const { mirror, outbox, sender, receiver, stats } = host;
    const tickMs = 1000 / tickRate;
    this.#settings = settings;
    this.#resources = new ResourceChannel(host.downloads, wire, socket);
    this.#host = host;
    // Under half of the limit, since a packet counts twice while a lane is on trial.
    this.#pace = new TokenBucket(0.45 * messagesPerSecond, messageBurst / 8, clock.now());
    sender.resume(welcome.received);
    receiver.resume(welcome.firstFragment);

    this.#link = new Link<OutboxReceipt, Downlink>(
      {
        wire,
        createLossDetector:
          options.createLossDetector ?? ((handler, limits) => new LossDetector(handler, limits)),
        clock,
        datagrams: welcome.knows.includes(LANE.extOpcode) ? options.datagrams : undefined,
        opensLanes: true,
        sendsCopies: welcome.knows.includes(COPY),
        sender,
        receiver,
        stats,
        tickMs,
        sendIntervalMs: tickMs,
        silenceMs,
        ackWindow: 1024,
        maxSendBytesPerSecond: 2 ** 18,
        pace: this.#pace,
      },
      {
        send: (message) => socket.send(message),
        receiveDatagram: host.receiveDatagram,
        laneChanged: host.laneChanged,
        hasState: (nowMs) =>
          outbox.inputsUnsent || (outbox.stateUnsent && nowMs >= this.#stateDueAt),
        writeState: (writer, limitBits, _, nowMs) => {
          // One state a tick on average, with slack for a caller whose own timer jitters.
          const spaced = Math.max(this.#stateDueAt, nowMs - tickMs / 2) + 0.95 * tickMs;
          this.#stateDueAt = Math.min(spaced, nowMs + tickMs);
          return outbox.write(writer, limitBits);
        },
        settleState: (receipt, arrived) => outbox.settle(receipt, arrived),
        readState: (reader) => mirror.replica.read(reader),
        deliver: (state, events, nowMs) => mirror.deliver(state, events, nowMs),
      },
    );
  }

  get lane(): LaneName {
    return this.#link.lane;
  }

  receive(message: Message, onLane: boolean, nowMs: number): void {
    if (message.opcode !== 255 || (onLane && !isTracked(message.extOpcode))) {
      throw new RaskError("BAD_MESSAGE", "The server sent a message out of place.");
    }
    if (isTracked(message.extOpcode) || message.extOpcode === LANE.extOpcode) {
      this.#link.receive(message, onLane, nowMs);
    } else {
      this.#resources.receive(message, nowMs);
    }
  }

  flush(nowMs: number): void {
    if (this.#resources.hasRequests && this.#pace.take(nowMs)) {
      this.#resources.sendRequests(this.#settings.welcome.maxMessageBytes, nowMs);
    }
    this.#link.flush(nowMs, true);
  }

  wakeAt(nowMs: number): number {
    if (this.#resources.hasRequests || this.#link.hasData(nowMs)) return nowMs;
    return Math.min(this.#link.wakeAt, this.#host.outbox.stateUnsent ? this.#stateDueAt : Infinity);
  }

  drain(nowMs: number): boolean {
    return this.#link.drain(nowMs);
  }

  close(): void {
    this.#link.close();
  }
}
