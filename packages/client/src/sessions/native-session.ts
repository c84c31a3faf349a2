import { type LaneName, RaskError } from "@rask/connection";
import {
  COPY,
  EventSection,
  type Fragment,
  isTracked,
  LANE,
  LaneSwitch,
  Link,
  pathOfRoom,
  PING,
  READY,
  REDIRECT,
  TokenBucket,
} from "@rask/connection/internal-client";
import { LossDetector } from "@rask/loss-detector";
import type { Message } from "@rask/protocol-codec";
import type { Downlink } from "@rask/replication/internal-client";
import type { Settings, Welcome } from "../net/settings.ts";
import type { Socket } from "../net/socket.ts";
import { chosenFormat } from "../net/state-formats.ts";
import { ResourceChannel } from "../resources/resource-channel.ts";
import type { LaneListener, SeatParts, Session } from "./session.ts";
import { SocketWatch } from "./socket-watch.ts";
import { StateSection } from "./state-section.ts";

type Contents = [state: Downlink | undefined, events: readonly Fragment[]];

/** Joins a link and the resource messages to a client. It keeps within the server's limits. */
export class NativeSession implements Session {
  movedTo: string | undefined;
  readonly #settings: Settings;
  readonly #seat: SeatParts;
  readonly #lanes: LaneSwitch;
  readonly #state: StateSection;
  readonly #link: Link<Contents>;
  readonly #pace: TokenBucket;
  readonly #resources: ResourceChannel;
  readonly #watch: SocketWatch | undefined;
  /** Of a server that sends no READY, the first state has to do. */
  readonly #expectsReady: boolean;

  constructor(
    settings: Settings,
    socket: Socket,
    welcome: Welcome,
    seat: SeatParts,
    listener: LaneListener,
  ) {
    const { wire, clock, options } = settings;
    const { tickRate, silenceMs, messagesPerSecond, messageBurst } = settings.welcome;
    const { outbox, downloads, sender, receiver, stats } = seat;
    const tickMs = 1000 / tickRate;
    const decoder = seat.room.decoderOf(chosenFormat(wire, welcome.capabilities));
    const transport = welcome.knows.includes(LANE.extOpcode) ? options.datagrams : undefined;
    const hasPings = welcome.knows.includes(PING.extOpcode);
    const ping = hasPings ? () => socket.send(wire.pack(PING, {})) : undefined;
    this.#watch = transport && new SocketWatch(ping, silenceMs, clock.now());
    this.#settings = settings;
    this.#seat = seat;
    this.#expectsReady = welcome.knows.includes(READY.extOpcode);
    this.#lanes = new LaneSwitch({
      wire,
      clock,
      stats,
      socket,
      transport,
      opens: true,
      hasPings,
      ...listener,
    });
    this.#state = new StateSection(outbox, decoder, tickMs);
    this.#resources = new ResourceChannel(downloads, wire, socket);
    // Under half of the limit, since a packet counts twice while a lane is on trial.
    this.#pace = new TokenBucket(0.45 * messagesPerSecond, messageBurst / 8, clock.now());
    sender.resume(welcome.received);
    receiver.resume(welcome.firstFragment);

    this.#link = new Link<Contents>(
      {
        wire,
        createDetector:
          options.createLossDetector ?? ((handler, limits) => new LossDetector(handler, limits)),
        stats,
        lanes: this.#lanes,
        send: (packet) => this.#lanes.send(packet),
        sendsCopies: welcome.knows.includes(COPY),
        tickMs,
        sendIntervalMs: tickMs,
        silenceMs,
        ackWindow: 1024,
        maxSendBytesPerSecond: 2 ** 18,
        pace: this.#pace,
      },
      [this.#state, new EventSection(sender)],
      clock.now(),
    );
  }

  get lane(): LaneName {
    return this.#lanes.lane;
  }

  receive(message: Message, onLane: boolean, nowMs: number): void {
    if (message.opcode !== 255 || (onLane && !isTracked(message.extOpcode))) {
      throw new RaskError("BAD_MESSAGE", "The server sent a message out of place.");
    }
    const { room, receiver, readiness } = this.#seat;
    if (!onLane) this.#watch?.heard(nowMs);
    if (isTracked(message.extOpcode)) {
      const contents = this.#link.receive(message, onLane, nowMs);
      if (contents) room.deliver(contents[0], receiver.accept(contents[1]), nowMs);
      if (contents?.[0] && !this.#expectsReady) readiness.reached();
    } else if (message.extOpcode === READY.extOpcode) {
      room.completed();
      readiness.reached();
    } else if (message.extOpcode === REDIRECT.extOpcode) {
      const [place] = this.#settings.wire.unpack(REDIRECT, message.payload);
      this.movedTo = pathOfRoom(place.url, place.room);
    } else if (message.extOpcode === LANE.extOpcode) {
      this.#lanes.handle(message.payload, nowMs);
    } else {
      this.#resources.receive(message, nowMs);
    }
  }

  flush(nowMs: number): void {
    if (this.#resources.hasRequests && this.#pace.take(nowMs)) {
      this.#resources.sendRequests(this.#settings.welcome.maxMessageBytes, nowMs);
    }
    this.#link.flush(nowMs, true);
    this.#watch?.update(nowMs);
  }

  wakeAt(nowMs: number): number {
    if (this.#resources.hasRequests || this.#link.hasData(nowMs)) return nowMs;
    return Math.min(this.#link.wakeAt, this.#state.wakeAt, this.#watch?.dueAt ?? Infinity);
  }

  drain(nowMs: number): boolean {
    return this.#link.drain(nowMs);
  }

  close(): void {
    this.#link.close();
  }
}
