import {
  type Clock,
  type CreateLinkDetector,
  type DatagramTransport,
  type LaneName,
  RaskError,
} from "@rask/connection";
import {
  blameInput,
  COPY,
  CREDIT,
  EventSection,
  type Extension,
  type Fragment,
  HELLO,
  isTracked,
  LANE,
  LaneSwitch,
  Link,
  type Payload,
  PIECE,
  PING,
  READY,
  REDIRECT,
  REQUEST,
  WELCOME,
  type Wire,
} from "@rask/connection/internal-server";
import type { Message } from "@rask/protocol-codec";
import { type DecodedEvent, decodeEvent, type Uplink } from "@rask/replication/internal-server";
import type { Connection, Reader } from "../net/connection.ts";
import type { ResourceShelf } from "../resources/resource-store.ts";
import type { Seat } from "../rooms/seat.ts";
import type { Farewell, Session } from "../rooms/session.ts";
import type { Settings } from "../settings.ts";
import type { Counters } from "../stats.ts";
import { ResourceFeed } from "./resource-feed.ts";
import { chooseFormat } from "./state-formats.ts";
import { StateSection } from "./state-section.ts";
import { welcomeFor } from "./welcome.ts";

type Hello = Payload<typeof HELLO>;
type Contents = [state: Uplink | undefined, events: readonly Fragment[]];

export interface NativeParts {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly wire: Wire;
  readonly counters: Counters;
  readonly resources: ResourceShelf;
  readonly createDetector: CreateLinkDetector;
  readonly datagrams: DatagramTransport | undefined;
}

/** Joins a native client's connection to its seat. */
export class NativeSession implements Session, Reader {
  readonly #parts: NativeParts;
  readonly #connection: Connection;
  readonly #seat: Seat;
  readonly #lanes: LaneSwitch;
  readonly #link: Link<Contents>;
  readonly #feed: ResourceFeed;
  #cancelCopy: (() => void) | undefined;
  /** The client's first frame, until it is told that it has all of that. */
  #firstFrame: number | undefined;

  constructor(parts: NativeParts, connection: Connection, seat: Seat, hello: Hello) {
    const { clock, wire, createDetector } = parts;
    const { limits, tickRate, sendRate } = seat.room.ofKind;
    const { view, stats } = seat;
    const [format, capabilities] = chooseFormat(wire, hello.capabilities);
    this.#parts = parts;
    this.#connection = connection;
    this.#seat = seat;
    this.#lanes = new LaneSwitch({
      wire,
      clock,
      stats,
      transport: hello.knows.includes(LANE.extOpcode) ? parts.datagrams : undefined,
      opens: false,
      hasPings: hello.knows.includes(PING.extOpcode),
      mayOpen: (nowMs) => seat.meter.mayOpenLane(nowMs),
      socket: connection.socket,
      receive: (datagram) => connection.message(datagram, true),
    });
    this.#link = new Link<Contents>(
      {
        wire,
        createDetector,
        stats,
        lanes: this.#lanes,
        send: (packet) => this.#send(packet),
        sendsCopies: hello.knows.includes(COPY),
        tickMs: 1000 / tickRate,
        sendIntervalMs: 1000 / sendRate,
        silenceMs: limits.silenceMs,
        ackWindow: limits.ackWindow,
        maxSendBytesPerSecond: limits.maxSendBytesPerSecond,
      },
      [
        new StateSection(view, seat.room.audience.encoderOf(format), seat.room.profiler),
        new EventSection(
          seat.outgoing.sender,
          ({ refs, frame }, lossy) =>
            view.knows(refs, lossy) && (frame === 0 || view.holds(frame, lossy)),
        ),
      ],
      clock.now(),
    );
    if (hello.knows.includes(READY.extOpcode)) this.#firstFrame = seat.room.world.openFrame;
    connection.reader = this;
    connection.socket.send(wire.pack(WELCOME, welcomeFor(parts, seat, hello, capabilities)));
    this.#feed = new ResourceFeed(parts, connection, hello);
  }

  get lane(): LaneName {
    return this.#lanes.lane;
  }

  flush(nowMs: number, withData: boolean): void {
    this.#link.flush(nowMs, withData);
    this.#tellIfReady();
    this.#connection.checkBacklog(this.#feed.bytesUnderWay);
    const { copyAt } = this.#link;
    this.#cancelCopy?.();
    this.#cancelCopy = copyAt < Infinity ? this.#scheduleCopy(copyAt - nowMs) : undefined;
  }

  drain(): void {
    this.#link.drain(this.#parts.clock.now());
    this.#tellIfReady();
  }

  suspend(error: RaskError): Farewell {
    const connection = this.#connection;
    connection.reader = undefined;
    this.#stop();
    return (url) => {
      const place = { url: url ?? "", room: this.#seat.room.name };
      if (url && connection.isOpen) connection.socket.send(this.#parts.wire.pack(REDIRECT, place));
      connection.fail(error);
    };
  }

  close(error: RaskError): void {
    this.#connection.reader = undefined;
    this.#connection.fail(error);
    this.#stop();
  }

  receive(message: Message, onLane: boolean, nowMs: number): void {
    if (message.opcode !== 255 || (onLane && !isTracked(message.extOpcode))) {
      throw new RaskError("BAD_MESSAGE", "A native client sends its state in tracked packets.");
    }
    const { wire } = this.#parts;
    const { extOpcode, payload } = message;
    if (isTracked(extOpcode)) {
      // A packet that is not read is never acknowledged, so its client sends the content again.
      if (!this.#link.isEmpty(message) && this.#seat.meter.isSlowed(nowMs)) return;
      const contents = this.#link.receive(message, onLane, nowMs);
      if (contents) this.#deliver(contents[0], contents[1]);
    } else if (extOpcode === LANE.extOpcode) {
      this.#lanes.handle(payload, nowMs);
    } else if (extOpcode === PING.extOpcode) {
      this.#connection.socket.send(wire.pack(PING, {}));
    } else if (extOpcode === CREDIT.extOpcode) {
      this.#feed.grant(wire.unpack(CREDIT, payload)[0]);
    } else if (extOpcode === REQUEST.extOpcode) {
      this.#feed.request(wire.unpack(REQUEST, payload)[0]);
    } else if (extOpcode >= HELLO.extOpcode && extOpcode <= PIECE.extOpcode) {
      const what = extOpcode === HELLO.extOpcode ? "a second HELLO" : `extension ${extOpcode}`;
      throw new RaskError("BAD_MESSAGE", `A client may not send ${what}.`);
    }
  }

  isAnswer(message: Message): boolean {
    if (message.opcode !== 255) return false;
    return message.extOpcode === CREDIT.extOpcode || this.#link.isAcknowledgement(message);
  }

  ended(error: RaskError): void {
    this.#seat.fail(error);
  }

  #stop(): void {
    this.#link.close();
    this.#feed.close();
    this.#cancelCopy?.();
  }

  #tellIfReady(): void {
    if (this.#firstFrame === undefined || !this.#seat.view.holds(this.#firstFrame)) return;
    this.#firstFrame = undefined;
    this.#connection.socket.send(this.#parts.wire.pack(READY, {}));
  }

  #deliver(uplink: Uplink | undefined, fragments: readonly Fragment[]): void {
    const seat = this.#seat;
    if (seat.spectator && (uplink?.state || uplink?.inputs.length || fragments.length > 0)) {
      throw new RaskError("BAD_MESSAGE", "A spectator can send nothing.");
    }
    seat.meter.read(fragments.length + (uplink?.inputs.length ?? 0));
    const events = fragments.length > 0 ? this.#eventsOf(fragments) : undefined;
    if (uplink) {
      for (const input of uplink.inputs) seat.inputs!.add(input);
      if (uplink.state) seat.own!.receiveClaim(uplink.state, uplink.corrections);
    }
    if (events?.length) seat.speak(events);
  }

  #eventsOf(fragments: readonly Fragment[]): DecodedEvent[] {
    const { schema } = this.#seat.room.ofKind;
    const { receiver, meter } = this.#seat;
    const events = receiver.accept(fragments);
    try {
      return events.map((bytes) => {
        const event = decodeEvent(schema, bytes);
        if (event.shape.hasParts) meter.unpacked(bytes.length);
        return event;
      });
    } catch (error) {
      throw blameInput(error);
    }
  }

  #send(packet: Extension): void {
    // On trial, the answer comes on both lanes.
    this.#connection.meter.expectAnswers(2);
    if (this.#seat.room.profiler.isOn) this.#measure(packet);
    const datagramBytes = this.#lanes.send(packet);
    this.#parts.counters.bytesSent += datagramBytes;
  }

  #measure(packet: Extension): void {
    const length = this.#parts.wire.codec.encodedLength(packet);
    const bytes = this.#lanes.phase === "trial" ? 2 * length : length;
    this.#seat.room.profiler.packetSent(bytes, packet.extOpcode === COPY ? bytes : bytes - length);
  }

  #scheduleCopy(delayMs: number): () => void {
    const { clock } = this.#parts;
    return clock.schedule(delayMs, () => {
      try {
        this.#link.sendCopy(clock.now());
      } catch (error) {
        this.#seat.sendFailed(error);
      }
    });
  }
}
