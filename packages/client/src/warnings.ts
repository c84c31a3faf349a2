/** Tells the developer of a likely mistake. Undefined is none. */
export type Warn = (text: string | undefined) => void;

/** Says each thing once, since a mistake may be made in every frame. */
export function warningOnce(): Warn {
  const said = new Set<string>();
  return (text) => {
    if (!text || said.has(text)) return;
    said.add(text);
    console.warn(`Rask: ${text}`);
  };
}
