import type { Codec } from "@rask/protocol-codec";
import type { Resource } from "../resources/resource.ts";

/** Resources as whole messages. All plain clients share one, and it lives only while they need it. */
export class PlainMessages {
  readonly #codec: Codec;
  readonly #encoded: WeakMap<Resource, WeakRef<Uint8Array>> = new WeakMap();

  constructor(codec: Codec) {
    this.#codec = codec;
  }

  of(resource: Resource): Uint8Array {
    const { type: resourceType, id: resourceId, data } = resource;
    let bytes = this.#encoded.get(resource)?.deref();
    if (!bytes) {
      bytes = this.#codec.encode({ opcode: 10, resourceType, resourceId, data });
      this.#encoded.set(resource, new WeakRef(bytes));
    }
    return bytes;
  }
}
