import type { BitWriter } from "@rask/protocol-codec";
import { PLAYER_TYPE } from "../definition/schema.ts";
import type { InputNews, PacketMark } from "../format/downlink.ts";
import type { SharedUpdates } from "../format/shared-updates.ts";
import type { StateEncoder } from "../format/state-format.ts";
import type { Frame, ReadonlyEntity, ReadonlyWorld } from "../world/frame.ts";
import type { AckWatermark } from "./ack-watermark.ts";
import { EntityAcks, type Viewer } from "./entity-acks.ts";
import { FrameBarriers } from "./frame-barriers.ts";
import { type FrameShare, PickedShare, WholeShare } from "./frame-share.ts";
import type { InputBuffer } from "./input-buffer.ts";
import { PacketChain } from "./packet-chain.ts";
import type { RecentChanges } from "./recent-changes.ts";
import type { ScoreSorter } from "./score-sorter.ts";
import type { Sightings } from "./sightings.ts";
import { type BacklogReceipt, ViewBacklog } from "./view-backlog.ts";
import { type LapStamp, ViewLaps } from "./view-laps.ts";
import { ViewLedger } from "./view-ledger.ts";

/** What the views of one world have in common. */
export interface ViewSource {
  readonly world: ReadonlyWorld;
  readonly frame: Frame;
  readonly sightings: Sightings;
  readonly sorter: ScoreSorter;
  readonly recent: RecentChanges;
}

/** What one packet carried. */
export interface ViewReceipt extends LapStamp {
  readonly mark: PacketMark;
  /** The frame's shared updates, if it carried any of them. */
  readonly shared: readonly ReadonlyEntity[] | undefined;
  readonly queued: BacklogReceipt | undefined;
}

/** What one player sees of a world, and what it still lacks of that. It knows no bits. */
export class PeerView implements Viewer {
  readonly player: number;
  readonly #source: ViewSource;
  readonly #inputs: InputBuffer | undefined;
  readonly #ledger: ViewLedger;
  readonly #acks: Map<ReadonlyEntity, EntityAcks>;
  readonly #watermark: AckWatermark;
  readonly #backlog: ViewBacklog;
  readonly #barriers: FrameBarriers;
  readonly #laps: ViewLaps;
  readonly #chain: PacketChain = new PacketChain();
  /** This frame's changes, while the view takes them as they are and not by its backlog. */
  #shared: FrameShare | undefined = undefined;
  /** The last frame in which an entity came into view that was not new to the world. */
  #revealedIn: number = 0;
  #wasLossy: boolean = false;
  /** It shows everything, and began this frame with a backlog. */
  #isBehind: boolean = false;
  #toldApplied: number = 0;
  #newestReceipt: ViewReceipt | undefined;

  constructor(source: ViewSource, player: number, inputs?: InputBuffer) {
    this.#source = source;
    this.player = player;
    this.#inputs = inputs;
    const ledger = (this.#ledger = new ViewLedger(player));
    this.#acks = ledger.acks;
    this.#watermark = ledger.watermark;
    // A shared update of an entity would tell the peer that the transfer of its pieces is over.
    this.#backlog = new ViewBacklog(source, ledger, () => this.#queueShared());
    this.#barriers = new FrameBarriers(ledger);
    this.#laps = new ViewLaps(source, this, ledger, this.#backlog);
  }

  get pending(): boolean {
    if (this.#shared || this.#backlog.next || this.#backlog.lags) return true;
    return (this.#inputs?.applied ?? 0) !== this.#toldApplied;
  }

  /** The frame up to which its lap has sent everything, or Infinity. */
  get lapSent(): number {
    return this.#ledger.lap?.sent ?? Infinity;
  }

  shown(): Iterable<ReadonlyEntity> {
    return this.#acks.keys();
  }

  sees(entity: ReadonlyEntity): boolean {
    return this.#acks.get(entity)?.phase === "seen";
  }

  /** The mask of the fields that it may be sent. */
  allowedOf(entity: ReadonlyEntity): number {
    return this.#ledger.allowedOf(entity);
  }

  /** Only a peer that lacks nothing older can take a frame's updates as they are. */
  offerShared(updates: SharedUpdates | undefined): boolean {
    this.#queueShared();
    if (!updates) this.#laps.breakOff();
    const isCaughtUp = this.#backlog.isEmpty && !this.#ledger.lap;
    if (updates && isCaughtUp && this.#isInStep)
      this.#shared = new WholeShare(updates, this.player);
    this.#isBehind = !!updates && !isCaughtUp;
    return !!this.#shared;
  }

  /** After an offer of nothing: whether it takes the changes of what it shows by `pick`. */
  offerPicks(): boolean {
    if (this.#backlog.isEmpty && this.#isInStep) this.#shared = new PickedShare();
    return !!this.#shared;
  }

  pick(entity: ReadonlyEntity, mask: number, shownIn: number): boolean {
    const shared = this.#shared;
    if (!(shared instanceof PickedShare) || shownIn > this.#watermark.sentBefore) return false;
    shared.add(entity, mask);
    return true;
  }

  show(entity: ReadonlyEntity, visible: boolean): void {
    // A player's state comes from the player, so it is not sent back.
    if (entity.id === this.player && entity.shape.index === PLAYER_TYPE) return;
    const acks = this.#acks.get(entity);
    if (visible === (acks?.phase === "seen")) return;
    const { frame, sightings } = this.#source;
    if (visible) {
      // A new record, so that verdicts on packets from the earlier visit cannot touch this one.
      const fresh = new EntityAcks(this, entity, frame.number, acks?.told ?? false);
      if (acks) this.#ledger.forget(acks);
      if (entity.wholeSince < frame.number) this.#revealedIn = frame.number;
      this.#acks.set(entity, fresh);
      sightings.add(fresh);
      this.enqueue(fresh);
    } else if (acks) {
      sightings.remove(acks);
      this.#backlog.hide(acks);
    }
  }

  /** The entities of a group that the player has joined or left are sent whole again. */
  setGroups(groups: ReadonlySet<string>): void {
    const before = this.#ledger.groups;
    if (groups.size === before.size && [...groups].every((group) => before.has(group))) return;
    this.#ledger.groups = new Set(groups);
    for (const entity of [...this.shown()]) {
      const { group, shape } = entity;
      if (group === undefined || groups.has(group) === before.has(group)) continue;
      if (!shape.groupMask || !this.sees(entity)) continue;
      this.show(entity, false);
      this.show(entity, true);
    }
  }

  enqueue(acks: EntityAcks): void {
    this.#backlog.add(acks);
  }

  /** For a view that shows everything. Going through its own records in a row is kinder to the cache. */
  takeChanges({ changed, number }: Frame): void {
    if (this.#ledger.lap) return this.#laps.takeExceptions(this.#ledger.lap);
    for (const entity of changed) {
      const acks = entity.alive ? this.#ledger.seen(entity) : undefined;
      if (acks) this.#backlog.add(acks);
      else if (!entity.alive || entity.wholeSince === number) this.show(entity, entity.alive);
    }
  }

  /** Whether an event that names these entities would arrive after their spawns. */
  knows(ids: readonly number[], lossy: boolean): boolean {
    return ids.every((id) => {
      const entity = this.#source.world.byId(id);
      const acks = entity && this.#acks.get(entity);
      return acks?.phase !== "seen" || this.#ledger.baseOf(acks, lossy) > 0;
    });
  }

  /** Whether what is sent now would arrive after all that the player sees of a frame. */
  holds(frame: number, lossy: boolean = this.#wasLossy): boolean {
    if (lossy) this.#laps.breakOff();
    const isFilled = this.#acks.size > 0 && frame <= this.#source.frame.number;
    return isFilled && this.#barriers.isPassed(frame, lossy);
  }

  /** Starts a frame's sending. What may not all fit the budget has to take turns in the backlog. */
  plan(encoder: StateEncoder, budgetBytes: number): void {
    if (budgetBytes <= 0) return this.sweep();
    const shared = this.#ownShared();
    const bits = this.#backlog.maxBits + (shared ? shared.bits(encoder) : 0);
    if (bits > budgetBytes * 8) this.#startLap();
    if (!this.#watermark.holds || bits > budgetBytes * 8) this.#queueShared();
    this.#backlog.order(budgetBytes * 8);
    this.#backlog.skipUnchanged(this.#wasLossy);
  }

  /** For a frame in which nothing can be sent. */
  sweep(): void {
    if (this.#ownShared()) this.#queueShared();
    this.#backlog.prune();
    this.#backlog.skipUnchanged(this.#wasLossy);
  }

  /**
   * Writes as many entities as fit below `limitBits`. Where packets can be lost, an entity's
   * unacknowledged fields ride along, so that the peer never holds a mix of two ticks.
   */
  write(encoder: StateEncoder, writer: BitWriter, limitBits: number, lossy: boolean): ViewReceipt {
    if (lossy) this.#laps.breakOff();
    if ((this.#wasLossy = lossy) || !this.#watermark.holds) this.#queueShared();
    const head = this.#chain.next(this.#source.frame, this.#inputs?.applied ?? 0, lossy);
    const { mark } = head;
    const { frame, applied } = mark;
    this.#ledger.lap?.notePacket(frame);
    encoder.begin(writer, limitBits, head);
    const queued = this.#backlog.write(encoder, lossy, applied);
    const shared = this.#shared;
    const isCaughtUp = this.#backlog.isEmpty && !this.#backlog.lags;
    // An entity that waits to go whole must not get a change first.
    if (shared && !this.#backlog.next) {
      shared.write(encoder, this.#watermark.sent, this.#sharedBefore);
      if (isCaughtUp && shared.isDone) this.#shared = undefined;
    }
    const completes = isCaughtUp && !this.#shared;
    const stamp = this.#watermark.stamp(frame, completes);
    const { index, epoch } = stamp;
    const isOfLap = this.#laps.stamp(stamp);
    encoder.end(this.#inputs && this.#tellInputs(this.#inputs, queued?.entities ?? [], lossy));
    const receipt = {
      frame,
      index,
      epoch,
      completes,
      mark,
      shared: shared?.entities,
      queued,
      isOfLap,
    };
    return (this.#newestReceipt = receipt);
  }

  settle(receipt: ViewReceipt, arrived: boolean): void {
    const { frame, mark, shared, queued } = receipt;
    this.#chain.settle(mark, arrived);
    if (!arrived && receipt === this.#newestReceipt && this.#inputs?.applied) {
      this.#toldApplied = -1;
    }
    this.#laps.settle(receipt, arrived);
    if (queued) this.#backlog.settle(queued, frame, arrived);
    if (this.#watermark.settle(receipt, arrived) || !shared) return;
    this.#watermark.fallBack();
    this.#enqueueAll(shared);
  }

  #tellInputs(inputs: InputBuffer, written: readonly EntityAcks[], lossy: boolean): InputNews {
    const { applied, surplus } = inputs;
    this.#toldApplied = applied;
    for (const entity of this.#source.world.ownedBy(this.player)) {
      const acks = this.#acks.get(entity);
      if (!acks || this.#ledger.baseOf(acks, lossy) >= entity.lastChangedIn) continue;
      if (!written.includes(acks)) return { applied, surplus, ownAreCurrent: false };
    }
    return { applied, surplus, ownAreCurrent: true };
  }

  #startLap(): void {
    const isCaughtUp = this.#shared instanceof WholeShare && this.#watermark.holds;
    if (this.#wasLossy || !(isCaughtUp || this.#isBehind)) return;
    if (this.#laps.start(isCaughtUp, this.#sharedBefore)) this.#shared = undefined;
  }

  /** The frame before the watermark's, if the peer has it of all that is shared, or else 0. */
  get #sharedBefore(): number {
    const { sentBefore } = this.#watermark;
    return sentBefore >= this.#revealedIn || this.#shared instanceof PickedShare ? sentBefore : 0;
  }

  /** A backlog of pieces ends with their verdicts, which leaves the watermark behind what was sent. */
  get #isInStep(): boolean {
    return this.#watermark.holds && !!this.#newestReceipt?.completes && !this.#wasLossy;
  }

  /** Lets go of the shared updates if none of them is for this player. */
  #ownShared(): FrameShare | undefined {
    if (this.#shared?.isDone) this.#shared = undefined;
    return this.#shared;
  }

  #queueShared(): void {
    if (this.#shared) this.#enqueueAll(this.#shared.entities);
    this.#shared = undefined;
  }

  #enqueueAll(entities: readonly ReadonlyEntity[]): void {
    for (const entity of entities) {
      const acks = this.#acks.get(entity);
      if (acks?.phase === "seen") this.enqueue(acks);
    }
  }
}
