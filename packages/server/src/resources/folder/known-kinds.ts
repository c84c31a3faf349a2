import { kindOf, stemOf } from "../file-kinds.ts";
import { refusal } from "../resource-error.ts";
import type { ResourceMaker, Role } from "./resource-maker.ts";
import { type FolderRule, inMakingOrder } from "./rule.ts";

/**
 * The rule of `resources: "folder"`: textures, sounds, atlases, characters, and what resources.json
 * names. Other files stay private, and any fault in a served one stops the start.
 */
export const KNOWN_KINDS: FolderRule = {
  defaultLimits: { maxFolderFiles: Infinity, maxFolderBytes: Infinity },
  forbidden: () => () => false,

  async apply(maker, names, asked) {
    const { entries, settings, files } = maker;
    for (const error of files.closed.values()) entries.refuse(error);
    const roles = new Map<string, Role | "foreign">();
    for (const name of names) {
      await entries.attempt(name, async () => {
        const role = await roleOf(maker, name, asked);
        if (role) roles.set(name, role);
        else entries.skipped.push(name);
      });
    }

    const exported = new Set<string>();
    for (const [name, role] of inMakingOrder(roles)) {
      if (role === "character") exported.add(stemOf(name));
      if (entries.parts.has(name) && !asked && !settings.files.has(name)) continue;
      // Beside an export that we can serve, one that we cannot does no harm.
      if (role === "foreign" && !asked && exported.has(stemOf(name).replace(/_ske$/, ""))) {
        entries.skipped.push(name);
      } else {
        await entries.attempt(name, () =>
          maker.make(name, role === "foreign" ? "character" : role),
        );
      }
    }
  },
};

async function roleOf(
  maker: ResourceMaker,
  name: string,
  asked: boolean,
): Promise<Role | "foreign" | undefined> {
  const settings = maker.settings.files.get(name);
  if (settings?.type) return settings.type;
  if (!kindOf(name) && !settings && !asked) return undefined;
  const role = await maker.recognise(name);
  if (role && role !== "foreign") return role;
  if (settings) return "file";
  if (kindOf(name)) return asked ? "foreign" : role;
  const cause = "this is not a .png, .mp3, .atlas or Spine .json file";
  throw refusal(name, "WRONG_FORMAT", `${cause}. To serve it as it is, use --all.`);
}
