import { type LaneName, type LinkStats, RaskError } from "@rask/connection";
import {
  checkNotice,
  Emitter,
  EventReceiver,
  EventSender,
  FIRST_REQUEST,
  newLinkStats,
  SPECTATOR,
  unknownOptions,
} from "@rask/connection/internal-client";
import { GameError, type PlayerState } from "@rask/replication";
import {
  encodeCall,
  type EncodedEvent,
  encodeEvent,
  type Fields,
  Outbox,
  PLAYER_TYPE,
} from "@rask/replication/internal-client";
import type { Client, ClientNotices, DrawnOption } from "./client.ts";
import { maxEventBytes, type Settings } from "./net/settings.ts";
import type { Socket } from "./net/socket.ts";
import type { RequestOptions } from "./options.ts";
import { Downloads } from "./resources/downloads.ts";
import { Files } from "./resources/files.ts";
import type { Resource } from "./resources/resource.ts";
import { Reconnector } from "./sessions/reconnector.ts";
import { ClientRoom } from "./state/client-room.ts";
import { eachEntity } from "./state/each-entity.ts";
import { GameEvents } from "./state/game-events.ts";
import { InputTicker } from "./state/input-ticker.ts";
import { Readiness } from "./state/readiness.ts";
import { renew } from "./state/renewal.ts";
import { Requests } from "./state/requests.ts";

const NOTICES =
  "join leave away back playerState correction state spawn change despawn appear disappear misprediction spawnRefused tick resource progress lane reconnecting reconnected rollback error close";

/** Joins the parts of a client. */
export class GameClient implements Client {
  readonly id: number;
  readonly room: string;
  readonly spectator: boolean;
  readonly tickRate: number;
  readonly stats: LinkStats = newLinkStats();
  readonly players: Client["players"];
  readonly seats: Client["seats"];
  readonly state: Fields;
  readonly entities: Client["entities"];
  readonly manifest: Client["manifest"];
  readonly resources: Client["resources"];

  readonly #report = (cause: unknown): void => {
    const error = new RaskError("LISTENER_FAILED", `Game code threw: ${textOf(cause)}`, { cause });
    if (this.#errors.has("error")) this.#errors.emit("error", error);
    else console.error(cause);
  };
  readonly #notices: Emitter<ClientNotices> = new Emitter(this.#report);
  // Apart from the other notices, so that an error listener which throws is not told of that.
  readonly #errors: Emitter<ClientNotices> = new Emitter((cause) => console.error(cause));
  readonly #readiness: Readiness = new Readiness();
  readonly #events: GameEvents;
  readonly #requests: Requests;
  readonly #settings: Settings;
  readonly #outbox: Outbox;
  readonly #sender: EventSender;
  readonly #receiver: EventReceiver;
  readonly #room: ClientRoom;
  readonly #downloads: Downloads;
  readonly #files: Files;
  readonly #reconnector: Reconnector;
  readonly #ticks: InputTicker;

  constructor(settings: Settings, socket: Socket) {
    const { schema, ownSchema, welcome, clock, wire } = settings;
    const notices = this.#notices;
    const events = (this.#events = new GameEvents(settings, this.#report));
    const firstRequest = wire.capability(welcome.capabilities, FIRST_REQUEST) ?? 0;
    const requests = (this.#requests = new Requests(clock, firstRequest));
    const outbox = (this.#outbox = new Outbox(schema, welcome.tickRate));
    const sender = (this.#sender = new EventSender(welcome.maxBacklogBytes));
    const receiver = (this.#receiver = new EventReceiver(welcome.maxMessageBytes));
    const room = (this.#room = new ClientRoom(settings, {
      notices,
      events,
      requests,
      outbox,
      report: this.#report,
      isClosed: () => this.#reconnector.isClosing,
    }));
    const downloads = (this.#downloads = new Downloads(settings, {
      notices,
      errors: this.#errors,
      requestsWait: () => this.#reconnector.flushSoon(),
      dropped: (id) => this.#files.revoke(id),
    }));
    const loaded = (): void => events.firstLoadEnded();
    downloads.idle().then(loaded, loaded);
    this.#files = new Files(downloads);
    this.#settings = settings;
    this.#ticks = new InputTicker(clock, welcome.tickRate, {
      surplus: () => room.inputNews?.surplus ?? 0,
      inputs: () => ({ ...outbox.counts, applied: room.inputNews?.applied ?? 0 }),
      roundTripMs: () => this.stats.roundTripMs,
      slowdown: (nowMs) => room.picture.time.server.pace.slowdown(nowMs),
      isListening: () => notices.has("tick") && !this.#reconnector.isClosing,
      tick(seconds, brake) {
        room.picture.time.inputBrake = brake;
        notices.emit("tick", seconds);
      },
    });
    this.#reconnector = new Reconnector(settings, socket, {
      room,
      outbox,
      downloads,
      sender,
      receiver,
      stats: this.stats,
      readiness: this.#readiness,
      laneChanged: (lane) => {
        room.picture.time.server.framesBehind = lane === "datagram" ? 2.5 : 2;
        notices.emit("lane", lane);
      },
      statusChanged: (cause) => this.#statusChanged(cause),
      renew: (...restored) =>
        renew(
          { settings, room, outbox, sender, receiver, requests, errors: this.#errors },
          ...restored,
        ),
    });

    const { replica } = room;
    this.spectator = welcome.capabilities.has(SPECTATOR);
    this.id = welcome.player;
    this.room = welcome.room;
    this.tickRate = welcome.tickRate;
    this.players = replica.handles[PLAYER_TYPE] as never;
    this.seats = room.seats;
    this.state = replica.state;
    this.entities = Object.fromEntries(
      ownSchema.entityTypes.map(({ name }) => [name, replica.handlesOf(name) as never]),
    );
    this.manifest = downloads.manifest.byId;
    this.resources = downloads.resources.byId;
  }

  get status(): Client["status"] {
    return this.#reconnector.status;
  }

  get drawn(): Client["drawn"] {
    return this.#room.picture.drawn.maps as never;
  }

  get outdated(): boolean {
    return this.#settings.schema !== this.#settings.ownSchema;
  }

  get lane(): LaneName {
    return this.#reconnector.lane;
  }

  get resumeToken(): string {
    return `${this.#settings.welcome.secret}.${this.#receiver.received}.${this.room}`;
  }

  get serverTimeMs(): number {
    return (
      this.#room.picture.time.server.arrivingMs(this.#settings.clock.now()) +
      this.stats.roundTripMs / 2
    );
  }

  get tick(): number {
    return Math.floor((this.serverTimeMs * this.tickRate) / 1000);
  }

  get interpolationDelayMs(): number {
    return this.#room.picture.time.server.delayMs;
  }

  resource(name: string): Resource | undefined {
    return this.#downloads.resources.named(`${name}`.normalize());
  }

  resourceUrl(name: string): string {
    return this.#files.url(name);
  }

  resourceText(name: string): string {
    return this.#files.text(name);
  }

  resourceJson<Value>(name: string): Value {
    return this.#files.json(name) as Value;
  }

  loaded(): Promise<void> {
    return this.#downloads.loaded();
  }

  load(name: string): Promise<Resource> {
    return this.#downloads.load(name);
  }

  ready(): Promise<void> {
    return this.#readiness.promise;
  }

  each(type: string, listener: (entity: never) => unknown, options?: DrawnOption): () => void {
    this.#settings.warn(unknownOptions("each", options, ["drawn"]));
    if (!Object.keys(this.entities).includes(type)) {
      throw new GameError("UNKNOWN_NAME", `The game has no entity type "${type}".`);
    }
    const isDrawn = !!options?.drawn;
    const entities = (isDrawn ? this.drawn : this.entities)[type]!;
    return eachEntity(
      entities,
      type,
      isDrawn,
      listener as () => unknown,
      this.#notices,
      this.#report,
    );
  }

  on(name: keyof ClientNotices, listener: unknown): () => void {
    checkNotice(name, NOTICES);
    if (name === "tick" && !this.#notices.has(name) && this.status !== "closed")
      this.#ticks.start();
    if (name === "appear" || name === "disappear") void this.drawn;
    if (name === "correction") queueMicrotask(() => this.#room.announceCorrection());
    return (name === "error" ? this.#errors : this.#notices).on(name, listener as () => unknown);
  }

  onEvent(name: string, given: (event: never) => unknown, options?: DrawnOption): () => void {
    const { ownSchema, warn } = this.#settings;
    const event = ownSchema.event(name).name;
    warn(unknownOptions("onEvent", options, ["drawn"]));
    if (!options?.drawn) return this.#events.on(event, given as () => unknown);
    return this.#room.picture.listenLate(given as () => unknown, (late) =>
      this.#events.on(event, late),
    );
  }

  setState(state: PlayerState, options?: { teleport?: boolean }): void {
    this.#checkPlayer();
    if (options) this.#settings.warn(unknownOptions("setState", options, ["teleport"]));
    this.#outbox.setState(state, options?.teleport);
    this.#room.unheardCorrection = undefined;
    this.#reconnector.flushSoon();
  }

  send(name: string, event: unknown): void {
    const { schema, ownSchema, welcome } = this.#settings;
    this.#queue(() =>
      encodeEvent(schema, ownSchema.event(name).name, event, maxEventBytes(welcome)),
    );
  }

  request(name: string, args?: unknown, options: RequestOptions = {}): Promise<never> {
    const { schema, ownSchema, welcome, warn } = this.#settings;
    const encode = (id: number): EncodedEvent => {
      const shapes = schema.request(ownSchema.request(name).args.name);
      return encodeCall(schema, shapes.args, id, args, maxEventBytes(welcome));
    };
    warn(unknownOptions("request", options, ["timeoutMs", "signal"]));
    return this.#requests.start(name, (id) => this.#queue(() => encode(id)), options) as never;
  }

  sendInput(input: unknown): void {
    this.#checkPlayer();
    this.#room.picture.addInput(input);
    this.#reconnector.flushSoon();
  }

  interpolated<Entity extends object>(entity: Entity): Entity {
    return this.#room.picture.interpolated(entity) as Entity;
  }

  predict(entity: object, step: (...args: never) => void, options?: { room?: boolean }): never {
    this.#settings.warn(unknownOptions("predict", options, ["room"]));
    return this.#room.picture.predict(entity, step as () => void, !!options?.room) as never;
  }

  close(): Promise<void> {
    return this.#reconnector.close();
  }

  #checkPlayer(): void {
    if (this.spectator) throw new RaskError("BAD_CALL", "A spectator can send nothing.");
  }

  #queue(encode: () => EncodedEvent): void {
    const { clock, options } = this.#settings;
    this.#checkPlayer();
    if (this.#reconnector.isClosing) throw new RaskError("CLOSED", "The client has closed.");
    if (options.protocol === "plain")
      throw new RaskError("BAD_CALL", "A plain client has no events.");
    if (!this.#sender.add(encode(), clock.now())) {
      throw new RaskError("BACKLOG_FULL", "The events that wait are over maxBacklogBytes.");
    }
    this.#reconnector.flushSoon();
  }

  #statusChanged(cause: RaskError | undefined): void {
    if (!cause) return this.#notices.emit("reconnected");
    if (this.status !== "closed") return this.#notices.emit("reconnecting", cause);
    this.#ticks.stop();
    this.#room.picture.end();
    this.#room.unheardCorrection = undefined;
    this.#events.stopKeeping(cause.code !== "CLOSED");
    this.#readiness.missed(cause);
    this.#requests.end(cause);
    this.#downloads.end(cause);
    this.#files.revokeAll();
    if (!/CLOSED|KICKED|SHUTDOWN/.test(cause.code)) this.#errors.emit("error", cause);
    this.#notices.emit("close", cause);
    this.#notices.clear();
  }
}

/** Anything can be thrown, also what `String` refuses. */
function textOf(thrown: unknown): string {
  try {
    return String(thrown);
  } catch {
    return typeof thrown;
  }
}
