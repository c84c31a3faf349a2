import type { RaskError } from "@rask/connection";
import { backlogCostOf, type OutgoingEvent } from "@rask/connection/internal-server";
import type { EncodedEvent, PeerView } from "@rask/replication/internal-server";

/** One player's requests that are under way. An answer waits here for its state, so no event does. */
export class Answers {
  /** Handlers that have begun and not ended, each as what answers for it in its place. */
  readonly running: Set<(failure: RaskError) => void> = new Set();
  /** Above the number of every request so far. */
  nextId: number = 0;
  /** What the waiting answers count for in a backlog. */
  backlogBytes: number = 0;
  /** By frame, oldest first. */
  readonly #waiting: Required<OutgoingEvent>[] = [];

  received(id: number): void {
    this.nextId = Math.max(this.nextId, Math.min(id + 1, Number.MAX_SAFE_INTEGER));
  }

  add(answer: EncodedEvent, frame: number): void {
    this.#waiting.push({ ...answer, needs: { refs: [], frame } });
    this.backlogBytes += backlogCostOf(answer.bytes);
  }

  /** Takes those whose state the view's peer has. Without a view, all. */
  takeReady(view?: PeerView): OutgoingEvent[] {
    const waiting = this.#waiting;
    let count = 0;
    for (let held = 0; count < waiting.length; count++) {
      const { bytes, needs } = waiting[count]!;
      if (view && needs.frame !== held && !view.holds(needs.frame)) break;
      held = needs.frame;
      this.backlogBytes -= backlogCostOf(bytes);
    }
    return waiting.splice(0, count);
  }
}
