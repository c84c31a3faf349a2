import { type Clock, RaskError, type RoomMetadata } from "@rask/connection";
import { asRaskError } from "@rask/connection/internal-server";
import { answerTo } from "../directory/answer.ts";
import type { RoomDirectory } from "../directory/room-directory.ts";
import { checkKeys } from "../limits.ts";
import type { Reporter } from "../reporter.ts";
import { bytesOf, valueOf } from "../rooms/copies.ts";
import { checkMetadata } from "../rooms/metadata.ts";
import type { OpenRooms } from "../rooms/open-rooms.ts";
import { Refusal } from "../rooms/refusal.ts";
import { checkName, generateName } from "../rooms/room-names.ts";
import type { CreateRoomOptions, RoomHandle } from "../rooms/room-handle.ts";
import type { Settings } from "../settings.ts";
import { roomNotFound } from "./room-finder.ts";

export interface RoomDeskParts {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly reporter: Reporter;
  readonly rooms: OpenRooms;
  readonly directory: RoomDirectory;
}

/** These pass between servers, which may be of different releases. */
type Question = { readonly name: string; readonly kind?: string | undefined } & (
  | { readonly to: "create"; metadata: RoomMetadata; options: unknown; hidden: boolean }
  | { readonly to: "find"; readonly isSummons?: boolean }
  | { readonly to: "reserve"; readonly user: unknown }
);
type Failure = Pick<RaskError, "code" | "message" | "reason">;
interface Answer {
  readonly ticket?: string;
  readonly found?: { readonly kind: string | undefined };
  readonly failure?: Failure;
}

/** For the way there and back, beyond what the other server may wait for game code. */
const TRAVEL_MS = 2000;

const roomExists = (): RaskError => new RaskError("ROOM_EXISTS", "A room has that name already.");

/** Game code's calls about rooms by name. The room's server answers them, whichever that is. */
export class RoomDesk {
  readonly #parts: RoomDeskParts;

  constructor(parts: RoomDeskParts) {
    this.#parts = parts;
  }

  async create(given: CreateRoomOptions = {}): Promise<RoomHandle> {
    const { settings, clock, rooms } = this.#parts;
    checkKeys("createRoom", given, ["name", "kind", "metadata", "options", "hidden"]);
    const { kind, options, hidden = false } = given;
    const name = checkName(given.name ?? generateName(clock), settings.limits);
    const metadata = checkMetadata(given.metadata ?? {});
    if (!settings.kinds.get(kind).loadRoom && options !== undefined) {
      throw new RaskError("BAD_OPTION", "options are for loadRoom, which this kind lacks.");
    }
    const question = bytesOf({ to: "create", name, kind, metadata, options, hidden });
    if (rooms.byName.has(name)) throw roomExists();
    await this.#ask(await rooms.claim(name), question);
    return this.#handleOf(name, kind);
  }

  async find(given: string): Promise<RoomHandle | undefined> {
    const name = checkName(given, this.#parts.settings.limits);
    const { found } = await this.#askOwner({ to: "find", name });
    return found && this.#handleOf(name, found.kind);
  }

  /** Has a saved room's server restore it. A shutdown cannot wait for each room's `loadRoom`. */
  summon(name: string): Promise<unknown> {
    return this.#askOwner({ to: "find", name, isSummons: true });
  }

  async answer(question: Uint8Array): Promise<Uint8Array> {
    const answer = await this.#answerHere(question).catch((error: unknown): Answer => {
      const { code, message, reason } = asRaskError(error, "SERVER_ERROR");
      return { failure: { code, message, reason } };
    });
    return bytesOf(answer);
  }

  #handleOf(name: string, kind: string | undefined): RoomHandle {
    const reserve = async (options?: { user?: unknown }): Promise<string> => {
      this.#parts.reporter.checkOptions("reserve", options, ["user"]);
      return (await this.#askOwner({ to: "reserve", name, kind, user: options?.user })).ticket!;
    };
    return { name, kind, reserve };
  }

  async #askOwner(question: Question): Promise<Answer> {
    const bytes = bytesOf(question);
    return this.#ask(await this.#parts.rooms.locate(question.name, false), bytes);
  }

  async #ask(url: string | undefined, question: Uint8Array): Promise<Answer> {
    const { directory, settings } = this.#parts;
    if (url !== undefined && !directory.ask) {
      throw new RaskError("BAD_CALL", "This needs a cluster that has `ask`. Upgrade it.");
    }
    const timeoutMs = 2 * settings.limits.handshakeMs + TRAVEL_MS;
    const answer = valueOf<Answer>(
      await (url === undefined
        ? this.answer(question)
        : answerTo(directory.ask!(url, question, timeoutMs))),
    );
    if (!answer.failure) return answer;
    const { code, message, reason } = answer.failure;
    // A real one, so that a request's handler passes it on to its client.
    throw reason ? new Refusal(reason, message) : new RaskError(code, message);
  }

  async #answerHere(bytes: Uint8Array): Promise<Answer> {
    const { rooms, settings } = this.#parts;
    const question = valueOf<Question>(bytes);
    const { name, kind } = question;
    const waits = !(question.to === "find" && question.isSummons);
    // The asker may have been sent here by a room that has closed since, or that is only a save.
    const isElsewhere = !!(await rooms.locate(name, question.to === "create", waits));
    const room = rooms.byName.get(name);
    if (question.to === "find") return room ? { found: { kind: room.kind } } : {};
    if (question.to === "reserve") {
      if (!room || room.kind !== kind) throw roomNotFound();
      return { ticket: await room.reserve({ user: question.user }) };
    }
    if (question.to !== "create") throw new RaskError("BAD_CALL", "The room's server is too old.");
    if (room || isElsewhere) throw roomExists();
    const { metadata, options, hidden } = question;
    const plan = { name, kind: settings.kinds.get(kind), metadata: Object.freeze(metadata) };
    await rooms.open({ ...plan, hidden: !!hidden, options, isCreated: true }, ({ setup }) =>
      setup.whenDone(),
    );
    return {};
  }
}
