import type { FolderLimits } from "../../limits.ts";
import type { ResourceMaker, Role } from "./resource-maker.ts";
import type { FolderSettings } from "./settings.ts";

/** Which of a folder's files are served, and as what. */
export interface FolderRule {
  readonly defaultLimits: FolderLimits;
  /** Gives a test for the names that nothing may lead to: no link, no atlas and no setting. */
  forbidden(settings: FolderSettings): (name: string) => boolean;
  /** Makes what it will of these files. `asked`: the user named each, so none may be passed over. */
  apply(maker: ResourceMaker, names: readonly string[], asked: boolean): Promise<void>;
}

/** Characters decide what becomes of their parts, and animations need their characters. */
const ORDER: readonly string[] = ["character", "texture", "sound", "atlas", "file", "animation"];

export function inMakingOrder<Other extends string>(
  roles: ReadonlyMap<string, Role | Other>,
): [name: string, role: Role | Other][] {
  const rank = (role: string): number =>
    ORDER.includes(role) ? ORDER.indexOf(role) : ORDER.length;
  return [...roles].sort(([, a], [, b]) => rank(a) - rank(b));
}
