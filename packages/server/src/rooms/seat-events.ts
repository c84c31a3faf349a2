import { EventSender, fragmentsOf } from "@rask/connection/internal-server";

/** Events that a client may lack, numbered as it knows them. */
export interface EventRun {
  /** The life of the room whose numbers these are. */
  readonly life: string;
  readonly firstFragment: number;
  /** One that the present definition lacks has no bytes, and still has its numbers. */
  readonly events: readonly { readonly fragments: number; readonly bytes?: Uint8Array }[];
}

/**
 * The events for one seat. Those from a save keep their old numbers until the client says how far it
 * got, since under a new definition they may take more fragments or fewer.
 */
export class SeatEvents {
  readonly sender: EventSender;
  carried: EventRun | undefined;

  constructor(maxBacklogBytes: number) {
    this.sender = new EventSender(maxBacklogBytes);
  }

  waiting(life: string): EventRun {
    const { sender, carried } = this;
    const events = sender.waiting().map((bytes) => ({ fragments: fragmentsOf(bytes), bytes }));
    if (carried) return { ...carried, events: [...carried.events, ...events] };
    return { life, firstFragment: sender.firstNumber, events };
  }

  /** For a client from an earlier life. Takes out all that it lacks, to be queued anew. */
  takeForReturn(known: string, received: number): Uint8Array[] {
    const { life, firstFragment, events } = this.waiting("");
    this.carried = undefined;
    this.sender.restart(this.sender.firstNumber);
    let had = life === known ? received - firstFragment : 0;
    return events.flatMap(({ fragments, bytes }) =>
      (had -= fragments) < 0 && bytes ? [bytes] : [],
    );
  }
}
