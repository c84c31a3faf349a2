/** A URL that leads somewhere by itself, such as one of a texture inside a model. */
export function isUrl(path: string): boolean {
  return /^(blob:|data:|([a-z][a-z\d+.-]*:)?\/\/)/i.test(path);
}

/** What a path can mean, in the ways that files and loaders write them, the most literal first. */
export function namesFor(path: string): string[] {
  const asUrl = path.replace(/[?#].*/s, "");
  const decoded = asUrl.replace(/(%[\da-f]{2})+/gi, (codes) => {
    try {
      return decodeURIComponent(codes);
    } catch {
      return codes;
    }
  });
  return [path, asUrl, decoded].map((each) => {
    const parts: string[] = [];
    for (const part of each.normalize().split(/[/\\]/)) {
      if (part === ".." && (parts.at(-1) ?? "..") !== "..") parts.pop();
      else if (part !== "" && part !== ".") parts.push(part);
    }
    return parts.join("/");
  });
}
