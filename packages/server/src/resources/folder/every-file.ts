import { asRefusal, refusal, ResourceError, type ResourceProblem } from "../resource-error.ts";
import { idFromName } from "../resource-name.ts";
import { TYPES } from "../resource.ts";
import { IgnoreList, isAtOrBelow } from "./ignore-list.ts";
import type { ResourceMaker, Role } from "./resource-maker.ts";
import { type FolderRule, inMakingOrder } from "./rule.ts";
import { SETTINGS_FILE } from "./settings.ts";

/** Hidden files, and what systems, archivers and package managers leave in a folder. */
const HIDDEN =
  /(^|\/)(\.[^/]+|(eh)?thumbs\.db|desktop\.ini|Icon\r|__MACOSX|node_modules|\$RECYCLE\.BIN|System Volume Information|lost\+found)(\/|$)/i;
const AS_IT_IS = "It is served as a plain file.";

/** The rule of `resources: { folder }`: every file, as a web server would serve it. */
export function everyFile(ignore: readonly string[]): FolderRule {
  const ignoreList = new IgnoreList(ignore);
  return {
    defaultLimits: { maxFolderFiles: 20_000, maxFolderBytes: 2 ** 30 },
    forbidden: (settings) => (name) =>
      name === SETTINGS_FILE ||
      HIDDEN.test(name) ||
      ignoreList.has(name) ||
      (!settings.files.has(name) && isAtOrBelow(name, (path) => settings.ignore.has(path))),

    async apply(maker, names) {
      const { entries, settings, files } = maker;
      for (const error of files.closed.values()) {
        if (error.code === "OUTSIDE_FOLDER") entries.warnings.push(error);
        else entries.refuse(error);
      }
      const roles = new Map<string, Role | "foreign">();
      for (const name of names) {
        await entries.attempt(name, async () => {
          const obstacle = obstacleTo(maker, name);
          if (obstacle) return entries.warnings.push(obstacle);
          const role = settings.files.get(name)?.type ?? (await maker.recognise(name));
          roles.set(name, role ?? "file");
        });
      }
      entries.warnings.push(...ignoreList.doubtsAbout(names));
      await assignIds(maker, [...roles.keys()]);
      for (const [name, role] of inMakingOrder(roles)) {
        await entries.attempt(name, () => makeOrServePlain(maker, name, role));
      }
    },
  };
}

/** Why something that is in the folder is no file to serve. */
function obstacleTo({ files }: ResourceMaker, name: string): ResourceError | undefined {
  const listed = files.listed.get(name);
  if (files.forbids(name)) {
    return refusal(name, "INVALID_NAME", "it is hidden or ignored, so it is not served.");
  }
  if (listed instanceof ResourceError) {
    return /^(OUTSIDE_FOLDER|FILE_NOT_FOUND)$/.test(listed.code) ? listed : undefined;
  }
  if (listed?.isRegular === false) {
    return refusal(name, "UNREADABLE", "this is not a regular file, so it is not served.");
  }
  return undefined;
}

/**
 * Of 20,000 names, two share an id in one folder of twenty. The later name then takes the next free
 * id. While the folder is watched, each name keeps the id that it has.
 */
async function assignIds({ ids, entries }: ResourceMaker, names: readonly string[]): Promise<void> {
  const taken = new Set(ids.values());
  const open = names.filter((name) => !ids.has(name));
  const isKnown = (name: string): boolean => entries.earlier.has(name);
  for (const name of [...open.filter(isKnown), ...open.filter((name) => !isKnown(name))]) {
    await entries.pause();
    let id = entries.earlier.get(name)?.resource.id ?? idFromName(name);
    while (taken.has(id)) id = (id + 1) >>> 0;
    taken.add(id);
    ids.set(name, id);
  }
}

/** What Rask cannot check, but a browser or an engine may still load, is served with a warning. */
async function makeOrServePlain(
  maker: ResourceMaker,
  name: string,
  role: Role | "foreign",
): Promise<void> {
  const { entries, settings } = maker;
  const problem: ResourceProblem | undefined =
    role === "foreign"
      ? { file: name, code: "WRONG_FORMAT", message: "Rask checks only Spine JSON." }
      : await maker.make(name, role).then(
          () => undefined,
          (error: unknown) => asRefusal(error).problems[0],
        );
  if (!problem) return;

  const { file, code, message, mediaType } = problem;
  const before = entries.earlier.get(name);
  // What could be checked before, and now cannot, is most likely in the middle of an export.
  const wasWhole = before?.resource.type === TYPES.character || !!before?.facts.regions;
  const mayLoad =
    role === "texture" || role === "sound"
      ? mediaType?.startsWith(role === "texture" ? "image/" : "audio/")
      : role !== "file" && !wasWhole && !settings.files.get(name)?.type;
  if (!mayLoad) throw refusal(file, code, message);
  await maker.make(name, "file", file === name ? mediaType : undefined);
  const cause = file === name ? message : `${file}: ${message}`;
  entries.warnings.push(refusal(name, code, `${cause} ${AS_IT_IS}`));
}
