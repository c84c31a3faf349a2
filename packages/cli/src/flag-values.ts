import { InvalidArgumentError } from "commander";

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

export const portNumber: (text: string) => number = wholeNumber(0, 65_535);

/** An unset shell variable gives an empty value, and an empty host would mean every interface. */
export function someText(text: string): string {
  if (text.trim() !== "") return text;
  throw new InvalidArgumentError("It must not be empty.");
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, someText(text)];
}
