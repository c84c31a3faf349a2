import {
  type Capabilities,
  CATALOG,
  CATALOG_HELD,
  type Extension,
  MANIFEST,
  type Payload,
  type Wire,
} from "@rask/connection/internal-server";
import type { ResourceShelf } from "../resources/resource-store.ts";
import type { Offer, Resource } from "../resources/resource.ts";

type Catalog = Payload<typeof CATALOG>;
type Part<Key extends "entries" | "mediaTypes" | "splits"> = Catalog[Key][number];

/** About what an entry takes besides its names. */
const ENTRY_BYTES = 48;

/** What a client that does not know CATALOG is told: everything at once, and then each change. */
export function manifestOf(wire: Wire, present: Iterable<Resource>, removed: number[]): Extension {
  return wire.pack(MANIFEST, { entries: Array.from(present, entryOf), removed });
}

/** Tells one client, part by part, what its manifest lacks. */
export class CatalogFeed {
  /** The client takes its manifest for complete. */
  seemsWhole: boolean = true;
  readonly #shelf: ResourceShelf;
  readonly #wire: Wire;
  #edition: number;
  #position: number;

  constructor(shelf: ResourceShelf, wire: Wire, capabilities: Capabilities) {
    const held = wire.capability(capabilities, CATALOG_HELD);
    this.#shelf = shelf;
    this.#wire = wire;
    this.#edition = held?.edition ?? 0;
    this.#position = held?.position ?? 0;
  }

  get hasNews(): boolean {
    const { log } = this.#shelf;
    return this.#edition !== log.edition || this.#position < log.length;
  }

  /** The next part, which ends with the entry that takes it past `bytes`. */
  next(bytes: number): Extension {
    const shelf = this.#shelf;
    const { log } = shelf;
    if (this.#edition !== log.edition) [this.#edition, this.#position] = [log.edition, 0];
    const offers: Offer[] = [];
    const removed: number[] = [];
    while (bytes > 0 && this.#position < log.length) {
      const id = log.idAt(this.#position++);
      if (id === undefined) continue;
      const offer = shelf.offerOf(id);
      if (offer) offers.push(offer);
      else removed.push(id);
      bytes -= offer ? ENTRY_BYTES + offer.resource.name.length : 5;
    }
    this.seemsWhole = !this.hasNews;
    return this.#wire.pack(CATALOG, {
      edition: this.#edition,
      position: this.#position,
      isWhole: +this.seemsWhole,
      skipsFiles: +shelf.skipsFiles,
      entries: offers.map(({ resource }) => entryOf(resource)),
      removed,
      mediaTypes: offers.flatMap(mediaTypeOf),
      splits: offers
        .filter(({ split }) => split?.partIds.every((id) => shelf.byId(id)))
        .map(splitOf),
    });
  }
}

function entryOf(resource: Resource): Part<"entries"> {
  return { ...resource, size: resource.data.length };
}

function mediaTypeOf({ resource: { id }, mediaType }: Offer): Part<"mediaTypes">[] {
  return mediaType ? [{ id, mediaType }] : [];
}

function splitOf({ resource: { id }, split }: Offer): Part<"splits"> {
  const { partIds, rest } = split!;
  return { id, partIds, size: rest.data.length, hash: rest.hash };
}
