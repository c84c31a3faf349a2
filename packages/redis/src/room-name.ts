/** As JSON, any name is valid UTF-8 and comes back as it was, a lone surrogate included. */
export function writeName(name: string): string {
  return JSON.stringify(name);
}

export function readName(text: string): string {
  return JSON.parse(text) as string;
}
