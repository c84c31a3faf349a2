import {
  COPY,
  CREDIT,
  type Extension,
  HELLO,
  isTracked,
  knownExtensions,
  LANE,
  type LaneName,
  Link,
  type LinkHost,
  type Payload,
  PIECE,
  RaskError,
  REQUEST,
  WELCOME,
} from "@rask/connection/internal";
import type { BitReader, BitWriter, Message } from "@rask/protocol-codec";
import { decodeEvent, readUplink, type Uplink, type ViewReceipt } from "@rask/replication/internal";
import type { Context } from "../context.ts";
import type { Connection, Reader } from "../net/connection.ts";
import type { Resource } from "../resources/resource.ts";
import type { Seat } from "../rooms/seat.ts";
import { ResourceFeed } from "./resource-feed.ts";
import type { Session } from "../rooms/session.ts";

/** Joins a native client's link to its seat. */
export class NativeSession implements Session, Reader, LinkHost<ViewReceipt, Uplink> {
  readonly #context: Context;
  readonly #connection: Connection;
  readonly #seat: Seat;
  readonly #link: Link<ViewReceipt, Uplink>;
  readonly #feed: ResourceFeed;
  #cancelCopy: (() => void) | undefined;

  constructor(context: Context, connection: Connection, seat: Seat, hello: Payload<typeof HELLO>) {
    const { wire, limits, tickRate, sendRate, clock, createLossDetector } = context;
    const { sender, receiver, stats, room } = seat;
    const datagrams = hello.knows.includes(LANE.extOpcode) ? context.options.datagrams : undefined;
    this.#context = context;
    this.#connection = connection;
    this.#seat = seat;
    this.#link = new Link(
      {
        wire,
        createLossDetector,
        clock,
        datagrams,
        opensLanes: false,
        sendsCopies: hello.knows.includes(COPY),
        sender,
        receiver,
        stats,
        tickMs: 1000 / tickRate,
        sendIntervalMs: 1000 / sendRate,
        silenceMs: limits.silenceMs,
        ackWindow: limits.ackWindow,
        maxSendBytesPerSecond: limits.maxSendBytesPerSecond,
      },
      this,
    );
    connection.reader = this;

    receiver.resume(receiver.received);
    const welcome = {
      ...limits,
      knows: knownExtensions(!!context.options.datagrams),
      player: seat.id,
      room: room.name,
      secret: seat.key.secret,
      received: receiver.received,
      firstFragment: sender.resume(hello.received),
      tick: room.tick,
      tickRate,
      sendRate,
    };
    connection.socket.send(wire.pack(WELCOME, welcome));
    this.#feed = new ResourceFeed(context, connection, hello);
  }

  get lane(): LaneName {
    return this.#link.lane;
  }

  flush(nowMs: number, withData: boolean): void {
    this.#link.flush(nowMs, withData);
    this.#connection.checkBacklog(this.#feed.bytesUnderWay);
    const { copyAt } = this.#link;
    this.#cancelCopy?.();
    this.#cancelCopy =
      copyAt < Infinity
        ? this.#context.clock.schedule(copyAt - nowMs, () => this.#sendCopy())
        : undefined;
  }

  resourceChanged(resource: Resource, removed: boolean): void {
    this.#feed.changed(resource, removed);
  }

  drain(): void {
    // What game code has changed since the last tick, such as the winner, goes out too.
    const { world, tick } = this.#seat.room;
    world.commit(tick);
    this.#link.drain(this.#context.clock.now());
  }

  close(error: RaskError): void {
    this.#connection.reader = undefined;
    this.#connection.fail(error);
    this.#link.close();
    this.#cancelCopy?.();
  }

  #sendCopy(): void {
    try {
      this.#link.sendCopy(this.#context.clock.now());
    } catch (error) {
      this.#seat.sendFailed(error);
    }
  }

  // What the connection calls.

  receive(message: Message, onLane: boolean, nowMs: number): void {
    if (message.opcode !== 255 || (onLane && !isTracked(message.extOpcode))) {
      throw new RaskError("BAD_MESSAGE", "A native client sends its state in tracked packets.");
    }
    const { wire } = this.#context;
    const { extOpcode, payload } = message;
    if (isTracked(extOpcode)) {
      // A packet that is not read is never acknowledged, so its client sends the content again.
      if (this.#link.isAcknowledgement(message) || !this.#seat.relayBudget.isSpent(nowMs)) {
        this.#link.receive(message, onLane, nowMs);
      }
    } else if (extOpcode === LANE.extOpcode) {
      this.#link.receive(message, onLane, nowMs);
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

  // What the link calls.

  send(message: Extension): void {
    this.#connection.socket.send(message);
  }

  sentPacket(datagramBytes: number): void {
    this.#context.counters.bytesSent += datagramBytes;
    // On trial, the answer comes on both lanes.
    this.#connection.expectAnswers(2);
  }

  receiveDatagram(bytes: Uint8Array): void {
    this.#connection.message(bytes, true);
  }

  plan(budgetBytes: number): void {
    this.#seat.view.plan(budgetBytes);
  }

  hasState(): boolean {
    return this.#seat.view.pending;
  }

  writeState(writer: BitWriter, limitBits: number, lossy: boolean): ViewReceipt {
    return this.#seat.view.write(writer, limitBits, lossy);
  }

  settleState(receipt: ViewReceipt, arrived: boolean): void {
    this.#seat.view.settle(receipt, arrived);
  }

  peerKnows(refs: readonly number[], lossy: boolean): boolean {
    return this.#seat.view.knows(refs, lossy);
  }

  readState(reader: BitReader): Uplink {
    return readUplink(reader, this.#context.schema);
  }

  deliver(uplink: Uplink | undefined, encoded: readonly Uint8Array[]): void {
    const seat = this.#seat;
    const events = encoded.map((bytes) => decodeEvent(this.#context.schema, bytes));
    if (uplink) {
      for (const input of uplink.inputs) seat.inputs!.add(input);
      if (uplink.state) seat.own.receiveClaim(uplink.state, uplink.corrections);
    }
    if (events.length > 0) seat.speak(events);
  }
}
