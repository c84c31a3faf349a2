export type Figure = readonly [number: string, unit: string];

const rounded = (value: number): string => value.toFixed(value < 1 ? 2 : value < 10 ? 1 : 0);

export function rate(bytesPerSecond: number): Figure {
  if (bytesPerSecond < 1000) return [bytesPerSecond.toFixed(bytesPerSecond < 10 ? 1 : 0), "B/s"];
  return [rounded(bytesPerSecond / 1000), "kB/s"];
}

export const time = (ms: number): Figure => [rounded(ms), "ms"];

export const percent = (share: number): Figure => [(share * 100).toFixed(share < 0.1 ? 1 : 0), "%"];
