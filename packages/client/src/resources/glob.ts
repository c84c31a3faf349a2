const TOKENS = /(?<=^|\/)\*\*(\/|$)|\*+|\?|\[[!^]?[^\]]+\]|\{[^{}]*,[^{}]*\}|[^]/gu;

/** Knows `**`, `*`, `?`, `[a-z]` and `{a,b}`. Returns nothing for a name that has none of them. */
export function globOf(pattern: string): RegExp | undefined {
  if (!/[*?[{]/.test(pattern)) return undefined;
  try {
    return new RegExp(`^${sourceOf(pattern.replace(/^\.\//, ""))}$`, "u");
  } catch {
    // Such as "take [2-1].png", which can only be a name.
    return undefined;
  }
}

function sourceOf(pattern: string): string {
  return pattern.replace(TOKENS, (token, slash?: string) => {
    if (slash !== undefined) return slash ? "(?:.*/)?" : ".*";
    if (token[0] === "*") return "[^/]*";
    if (token === "?") return "[^/]";
    if (/^\[./.test(token)) return `(?!/)${token.replace("[!", "[^")}`;
    if (/^\{./.test(token)) return `(?:${token.slice(1, -1).split(",").map(sourceOf).join("|")})`;
    return token.replace(/[$()+.[\\\]^{|}]/, "\\$&");
  });
}
