import type { Emitter } from "@rask/connection/internal-client";
import type { PlayerState } from "@rask/replication";
import {
  type Change,
  decodeReply,
  type Downlink,
  type Outbox,
  PLAYER_TYPE,
  Replica,
  type ReplicaEntity,
  SEAT_TYPE,
  STATE_TYPE,
  type StateDecoder,
  type StateFormat,
} from "@rask/replication/internal-client";
import type { ClientNotices } from "../client.ts";
import { Picture } from "../drawing/picture.ts";
import type { Settings } from "../net/settings.ts";
import type { GameEvents } from "./game-events.ts";
import type { Requests } from "./requests.ts";

export interface ClientRoomHost {
  readonly notices: Emitter<ClientNotices>;
  readonly events: GameEvents;
  readonly requests: Requests;
  readonly outbox: Outbox;
  readonly report: (error: unknown) => void;
  isClosed(): boolean;
}

/** The room as this client knows it, and what game code hears of it. */
export class ClientRoom {
  readonly replica: Replica;
  readonly picture: Picture;
  /** The seat entities, without the fields that only Rask has use for. */
  readonly seats: Map<number, { away: boolean }> = new Map();
  /** What the server last said of this player's inputs. */
  inputNews: Downlink["input"];
  /** A correction that found no listener. It holds until the player sets a state of its own. */
  unheardCorrection: PlayerState | undefined;
  readonly #settings: Settings;
  readonly #host: ClientRoomHost;
  #decoding: [StateFormat<StateDecoder>, StateDecoder] | undefined;
  #owesRollback: boolean = false;

  constructor(settings: Settings, host: ClientRoomHost) {
    this.#settings = settings;
    this.#host = host;
    this.replica = new Replica(settings.schema);
    this.picture = new Picture({ ...host, settings, replica: this.replica });
  }

  /** A resumed session builds on what the decoder has read before. */
  decoderOf(format: StateFormat<StateDecoder>): StateDecoder {
    if (this.#decoding?.[0] !== format) {
      this.#decoding = [format, format.create(this.#settings.schema)];
    }
    return this.#decoding[1];
  }

  /** The room has been restored, and the settings are its new ones. */
  renew(isRollback: boolean): void {
    this.replica.renew(this.#settings.schema);
    this.picture.renew(isRollback);
    this.#decoding = undefined;
    this.inputNews = undefined;
    this.#owesRollback ||= isRollback;
  }

  /** The first whole state of a connection is here. */
  completed(): void {
    const owesRollback = this.#owesRollback;
    this.#owesRollback = false;
    this.#take(undefined, this.replica.dropStale(), this.#settings.clock.now());
    this.picture.announce();
    if (owesRollback && !this.#host.isClosed()) this.#host.notices.emit("rollback");
  }

  /** Game code hears of a packet only after all of it is read and applied. */
  deliver(state: Downlink | undefined, encoded: readonly Uint8Array[], nowMs: number): void {
    const { schema } = this.#settings;
    const host = this.#host;
    const events = encoded.map((bytes) => decodeReply(schema, bytes));
    if (state) {
      const time = this.picture.time.arrived(state.tick, nowMs);
      this.inputNews = state.input;
      this.#take(state, this.replica.apply(state, time), nowMs);
    }
    events.forEach((event) => {
      if ("failure" in event || event.id !== undefined) return host.requests.answer(event);
      if (host.isClosed() || event.shape.fit === "unknown") return;
      host.events.deliver(event.shape.name, event.fields, event.bytes);
    });
    if (!host.isClosed()) this.picture.announce();
  }

  announceCorrection(): void {
    const { notices } = this.#host;
    const state = this.unheardCorrection;
    if (!state || !notices.has("correction")) return;
    this.unheardCorrection = undefined;
    notices.emit("correction", state);
  }

  #take(state: Downlink | undefined, changes: readonly Change[], nowMs: number): void {
    for (const [, entity] of changes) if (entity.shape.index === SEAT_TYPE) this.#seat(entity);
    this.picture.take(state, changes, nowMs);
    for (const change of changes) if (!this.#host.isClosed()) this.#announce(change);
  }

  #seat({ id, alive, handle }: ReplicaEntity): void {
    if (alive) this.seats.set(id, Object.assign(this.seats.get(id) ?? {}, { away: !!handle.away }));
    else this.seats.delete(id);
  }

  #announce([kind, { id, shape, handle }, fields]: Change): void {
    const { notices, outbox } = this.#host;
    if (shape.index > PLAYER_TYPE) {
      const args = kind === "change" ? [shape.name, handle, fields] : [shape.name, handle];
      notices.emit(kind, ...(args as never));
    } else if (shape.index === STATE_TYPE) {
      notices.emit("state", fields);
    } else if (shape.index !== SEAT_TYPE) {
      if (kind !== "despawn") notices.emit("playerState", id, handle as unknown as PlayerState);
    } else if (id !== this.#settings.welcome.player) {
      if (kind !== "change") notices.emit(kind === "spawn" ? "join" : "leave", id);
      if (kind === "change" || (kind === "spawn" && handle.away)) {
        notices.emit(handle.away ? "away" : "back", id);
      }
    } else if (handle.corrections && fields.includes("corrections")) {
      const { x, y, status } = handle as unknown as PlayerState;
      outbox.corrected(handle.corrections as number);
      this.unheardCorrection = { x, y, status };
      this.announceCorrection();
    }
  }
}
