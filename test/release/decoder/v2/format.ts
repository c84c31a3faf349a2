// "The second format" in docs/protocol.md.
import { readClientState, readEntry } from "../state.ts";
import { code } from "./codes.ts";
import { readHead, readNews, readTable } from "./head.ts";
import { readLaterInput } from "./inputs.ts";
import { readPredicted } from "./predicted.ts";

/** Reads one seat's state. It forgets all that the page lets a client forget, to hold servers to that. */
export class SecondFormat {
  private readonly packets = new Map();
  private readonly frames = new Set();
  /** By id: its `type`, and its `versions` from the oldest on. */
  private readonly entities = new Map();
  private lastIndex = -1;
  private lastFrameBeforeResume = 0;

  constructor(
    private readonly definition,
    private readonly view,
    private readonly note,
  ) {}

  resume() {
    this.lastFrameBeforeResume = Math.max(0, ...this.frames);
  }

  readClientState(bits) {
    const readLater = (...source) => readLaterInput(...source, this.note);
    return readClientState(bits, this.definition, readLater);
  }

  /** Reads and applies it. Undefined if its baseline is missing. */
  readServerState(bits) {
    const head = readHead(bits, this.packets, this.lastIndex, this.note);
    if (!head) return undefined;
    const { index, frame, tick } = head;
    const groups = readTable(bits, head, this.note);
    const has = (age) => this.frames.has(frame - age);
    if (groups.some(({ age, span }) => age > 0 && !(has(age) && has(age + span)))) return undefined;

    const entities = [];
    const versions = [];
    for (const group of groups) {
      for (let at = 0, id; at < group.count; at++) {
        const entry = this.readNext(bits, frame, group, id);
        id = entry.id;
        entities.push(entry);
        const [version] = this.view.apply({ frame, tick, entities: [entry] });
        if (version) versions.push(this.keep(version, !!entry.piece));
      }
    }
    const news = this.definition.input && readNews(bits, head);

    this.packets.set((this.lastIndex = index), { frame, tick, applied: news?.applied });
    this.frames.add(frame);
    for (const old of this.packets.keys()) if (old <= index - 64) this.packets.delete(old);
    for (const old of this.frames) if (old < frame - 32) this.frames.delete(old);
    return {
      state: { tick, entities, ...news },
      versions: versions.map((it) =>
        it.gone ? it : { ...it, applied: it.applied ?? news?.applied },
      ),
    };
  }

  private readNext(bits, frame, group, lastId) {
    const isFirst = lastId === undefined;
    if (group.age === 0) {
      const id = isFirst ? code(bits, 3) : lastId + code(bits, group.order);
      const { type, ...entry } = readEntry(bits, this.definition);
      return { type, id, ...entry };
    }
    const [id, usual] = isFirst ? [code(bits, 3), bits.bit()] : this.readStep(bits, group, lastId);
    const { type, versions } = this.entities.get(id);
    const { fields } = this.definition.types.find(({ name }) => name === type);
    const asOf = (age) => {
      const version = versions.findLast((it) => it.frame <= frame - age);
      if (!version) throw new Error(`${type} ${id} has no version as of frame ${frame - age}.`);
      if (version.isFromPieces) this.note("prediction from pieces");
      if (frame - age <= this.lastFrameBeforeResume) this.note("prediction over a resume");
      return version.values;
    };
    if (versions.at(-1).frame > frame - group.age) this.note("base that is not the newest version");
    if (type.startsWith("$")) this.note(`predicted ${type}`);
    return { type, id, changed: readPredicted(bits, usual, fields, group, asOf, this.note) };
  }

  /** Gives the next id of a predicted group, and `usual`. */
  private readStep(bits, { order }, id) {
    const met = (form, next) => (this.note(form), next);
    if (order > 0) return met("ids far apart", [id + code(bits, order) + 1, bits.bit()]);
    if (bits.bit()) return met("next id, usual", [id + 1, true]);
    if (bits.bit()) return met("next id, not usual", [id + 1, false]);
    return met("skipped ids", [id + code(bits, 0) + 2, bits.bit()]);
  }

  private keep({ frame, ...version }, isFromPieces) {
    const { type, id, gone, values } = version;
    if (type === "$seat") return version;
    if (gone) this.entities.delete(id);
    else {
      const earlier = (this.entities.get(id)?.versions ?? []).filter((it) => it.frame < frame);
      const oldest = earlier.findLastIndex((it) => it.frame <= frame - 32);
      const versions = [...earlier.slice(Math.max(0, oldest)), { frame, values, isFromPieces }];
      this.entities.set(id, { type, versions });
      if (isFromPieces) this.frames.add(frame);
    }
    return version;
  }
}
