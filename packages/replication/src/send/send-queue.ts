import { PLAYER_TYPE } from "../definition/schema.ts";
import { PACKET_FIELD_BYTES } from "../definition/shape.ts";
import type { ReadonlyEntity } from "../world/frame.ts";
import type { EntityAcks } from "./entity-acks.ts";
import type { Lap } from "./lap.ts";
import type { ScoreSorter } from "./score-sorter.ts";

/** About what an entity's id, type and mask take. */
const ENTITY_HEADER_BITS = 32;

/** A larger entity takes turns with the others, a packet at a time. */
const TURN_BITS = 8 * PACKET_FIELD_BYTES;

/** Under a tight budget, the player's own entities and the room's come first. */
const URGENT_PRIORITY = 8;

/** The most that an entity's turn takes. */
export function maxBitsOf({ shape }: ReadonlyEntity): number {
  return Math.min(shape.maxBits, TURN_BITS) + ENTITY_HEADER_BITS;
}

/** Priority times waiting time, so that nothing starves. */
export function scoreOf({ entity, queuedIn }: EntityAcks, player: number, frame: number): number {
  const isUrgent = entity.owner === player || entity.shape.index < PLAYER_TYPE;
  return (frame - queuedIn + 1) * entity.priority * (isUrgent ? URGENT_PRIORITY : 1);
}

/** The entities that wait to be sent to one peer, each once. */
export class SendQueue {
  length: number = 0;
  /** The most that they take to send. */
  maxBits: number = 0;
  /** The last `length` of these still wait. */
  #entries: EntityAcks[] = [];

  get first(): EntityAcks | undefined {
    return this.length > 0 ? this.#entries[this.#entries.length - this.length] : undefined;
  }

  /** A copy. */
  get waiting(): EntityAcks[] {
    return this.#entries.slice(this.#entries.length - this.length);
  }

  add(acks: EntityAcks, frame: number): void {
    if (acks.queuedIn !== 0) return;
    acks.queuedIn = frame;
    this.maxBits += maxBitsOf(acks.entity);
    this.length++;
    this.#entries.push(acks);
  }

  shift(): void {
    this.#release(this.first!);
    if (this.length === 0) this.#entries = [];
  }

  /** The first goes to the end, and waits anew. */
  rotate(frame: number): void {
    const first = this.first!;
    this.shift();
    this.add(first, frame);
  }

  /** Drops those that have nothing left to say, and the sent ones with them. */
  prune(): void {
    const { waiting } = this;
    for (const acks of waiting) if (acks.phase === "done") this.#release(acks);
    this.#entries = waiting.filter((acks) => acks.queuedIn !== 0);
  }

  /** Orders by score, and drops what the lap has taken over. Spawns that are held go last. */
  order(
    sorter: ScoreSorter,
    player: number,
    frame: number,
    holdsSpawns: boolean,
    lap: Lap | undefined,
  ): void {
    const { waiting } = this;
    let count = 0;
    sorter.begin(waiting.length);
    for (let at = 0; at < waiting.length; at++) {
      const acks = waiting[at]!;
      if (acks.phase === "done" || lap?.carries(acks)) {
        this.#release(acks);
        continue;
      }
      sorter.add(holdsSpawns && !acks.told ? 0 : scoreOf(acks, player, frame));
      if (count++ < at) waiting[count - 1] = acks;
    }
    waiting.length = count;
    this.#entries = sorter.sorted(waiting);
  }

  #release(acks: EntityAcks): void {
    acks.queuedIn = 0;
    this.maxBits -= maxBitsOf(acks.entity);
    this.length--;
  }
}
