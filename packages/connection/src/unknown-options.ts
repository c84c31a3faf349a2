/**
 * Words the mistake if `given` has an option that nothing reads, as a misspelt one is. `owner`
 * is what takes the options, such as "connect".
 */
export function unknownOptions(
  owner: string,
  given: object | undefined,
  known: readonly string[],
): string | undefined {
  const unknown = Object.keys(given ?? {}).filter((name) => !known.includes(name));
  if (unknown.length === 0) return undefined;
  return `${owner} has no option "${unknown.join('" or "')}". It has ${known.join(", ") || "none"}.`;
}
