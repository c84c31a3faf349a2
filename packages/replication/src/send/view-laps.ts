import type { Frame, ReadonlyWorld } from "../world/frame.ts";
import type { Stamp } from "./ack-watermark.ts";
import type { Viewer } from "./entity-acks.ts";
import { Lap } from "./lap.ts";
import type { RecentChanges } from "./recent-changes.ts";
import type { ViewBacklog } from "./view-backlog.ts";
import type { ViewLedger } from "./view-ledger.ts";

interface LapSource {
  readonly world: ReadonlyWorld;
  readonly frame: Frame;
  readonly recent: RecentChanges;
}

export interface LapStamp extends Stamp {
  readonly isOfLap: boolean;
}

/** Starts and ends the laps of one view. A lap relies on all packets arriving, and in order. */
export class ViewLaps {
  readonly #source: LapSource;
  readonly #viewer: Viewer;
  readonly #ledger: ViewLedger;
  readonly #backlog: ViewBacklog;
  /** Of the newest packet. */
  #frame: number = 0;
  #index: number = -1;
  /** The packets up to this one have been taken for lost. */
  #rewoundIndex: number = -1;

  constructor(source: LapSource, viewer: Viewer, ledger: ViewLedger, backlog: ViewBacklog) {
    this.#source = source;
    this.#viewer = viewer;
    this.#ledger = ledger;
    this.#backlog = backlog;
  }

  /**
   * Returns whether it has started one. A peer that `isCaughtUp` lacks only this frame's changes and
   * the backlog, and has the watermark's frame `before` too, unless that is 0.
   */
  start(isCaughtUp: boolean, before: number): boolean {
    const { frame, recent } = this.#source;
    const ledger = this.#ledger;
    const { isCalm, sent } = ledger.watermark;
    const base = this.#frame;
    if (ledger.lap || !isCalm || base === frame.number || !recent.suitsLap) return false;
    const start = {
      frame: frame.number - 1,
      base,
      before: isCaughtUp && sent === base ? before : 0,
    };
    const loose = isCaughtUp ? this.#backlog.waiting : ledger.acks.values();
    ledger.lap = new Lap(recent, ledger.player, start, loose);
    if (isCaughtUp) this.takeExceptions(ledger.lap);
    return true;
  }

  /** Queues what cannot wait for the lap. The rest of a frame's changes cost this view nothing. */
  takeExceptions(lap: Lap): void {
    const { frame, recent, world } = this.#source;
    const ledger = this.#ledger;
    lap.pollLoose(frame.number);
    for (const entities of [recent.exceptions, world.ownedBy(ledger.player)]) {
      for (const entity of entities) {
        const acks = ledger.seen(entity);
        const changedIn = Math.min(entity.lastChangedIn, frame.number);
        if (!acks && entity.wholeSince === frame.number) this.#viewer.show(entity, true);
        if (acks && changedIn > ledger.baseOf(acks, false)) this.#backlog.add(acks, changedIn);
      }
    }
  }

  /** Takes each packet that was written. Returns whether it was one of a lap. */
  stamp({ frame, index, completes }: Stamp): boolean {
    const isOfLap = !!this.#ledger.lap;
    this.#frame = frame;
    this.#index = index;
    if (completes) this.#ledger.lap = undefined;
    return isOfLap;
  }

  /** Takes each verdict, before anything else does. */
  settle(stamp: LapStamp, arrived: boolean): void {
    if (arrived && this.#ledger.watermark.expects(stamp)) return;
    if (this.#ledger.lap || (stamp.isOfLap && stamp.index > this.#rewoundIndex)) this.#rewind();
  }

  breakOff(): void {
    if (this.#ledger.lap) this.#rewind();
  }

  #rewind(): void {
    this.#rewoundIndex = this.#index;
    this.#ledger.rewind();
  }
}
