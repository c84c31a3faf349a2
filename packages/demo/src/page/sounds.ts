import type { Resource } from "@rask/client";

type Cue = "coin" | "throw" | "hit" | "win";

/** Plays the sound whose file name has a cue's word. Any sound will do for a coin. */
export class Sounds {
  isOn: boolean = true;
  readonly #files: readonly Resource[];
  readonly #decoded: Map<Resource, Promise<AudioBuffer | undefined>> = new Map();
  #context: AudioContext | undefined;

  constructor(files: readonly Resource[]) {
    this.#files = files;
    // Browsers allow sound only after the player has done something.
    for (const name of ["keydown", "pointerup"]) {
      addEventListener(name, () => void (this.#context ??= new AudioContext()).resume());
    }
  }

  async play(cue: Cue, gain: number = 1): Promise<void> {
    const context = this.#context;
    const named = this.#files.find(({ name }) => name.includes(cue));
    const file = named ?? (cue === "coin" ? this.#files[0] : undefined);
    if (!this.isOn || document.hidden || context?.state !== "running" || !file) return;
    if (!this.#decoded.has(file)) {
      // Decoding takes the buffer away, so it gets a copy.
      const decoding = context.decodeAudioData(file.data.slice().buffer);
      this.#decoded.set(
        file,
        decoding.catch((error) => void console.warn(file.name, error)),
      );
    }
    const source = new AudioBufferSourceNode(context, { buffer: await this.#decoded.get(file) });
    source.connect(new GainNode(context, { gain: gain * 0.6 })).connect(context.destination);
    source.start();
  }
}
