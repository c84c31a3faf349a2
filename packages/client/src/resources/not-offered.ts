import { RaskError } from "@rask/connection";
import type { Manifest } from "./manifest.ts";

/** The error for a name that the manifest lacks, with the likeliest reason. */
export function notOffered(name: string, manifest: Manifest): RaskError {
  const names = Array.from(manifest.byId.values(), (info) => info.name);
  const folder = name.replace(/\/?$/, "/");
  const fileOf = (path: string): string => path.toLowerCase().replace(/.*\/|\.[^./]*$/g, "");
  const similar =
    names.find((each) => each.toLowerCase() === name.toLowerCase()) ??
    names.find((each) => fileOf(each) === fileOf(name));

  let why = "It is not in the server's folder, or the server ignores it.";
  if (/(^|\/)\.[^./]|^resources\.json$/.test(name)) {
    why = "Hidden files and resources.json are not served.";
  } else if (names.some((each) => each.startsWith(folder))) {
    why = `That is a folder. To load all in it, write "${folder}**".`;
  } else if (manifest.skipsFiles && !/\.(png|mp3)$/i.test(name)) {
    why = "It serves only PNG, MP3 and Spine files. Give it resources: { folder }, or --all.";
  } else if (similar) {
    why = `Did you mean "${similar}"?`;
  } else if (names.length === 0) {
    why = "It lists none at all.";
  }
  return new RaskError("UNKNOWN_RESOURCE", `The server has no resource "${name}". ${why}`);
}
