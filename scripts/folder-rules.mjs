// Which other folders of its package each folder may import. docs/architecture.md has the same table.
// A name with ".ts" is one file. The files at the top of `src` are open to all.
const ALLOWED = {
  replication: {
    definition: [],
    world: ["definition"],
    format: ["definition", "world/frame.ts"],
    send: ["definition", "world/frame.ts", "format"],
    receive: ["definition", "format"],
    predict: ["definition", "format", "receive"],
  },
  connection: {
    protocol: [],
    lanes: ["protocol"],
    link: ["protocol", "lanes"],
    events: ["protocol", "link/section.ts"],
  },
  client: {
    net: [],
    lobby: ["net"],
    drawing: ["net"],
    state: ["net", "drawing"],
    resources: ["net"],
    engines: ["resources"],
    sessions: ["net", "state", "resources"],
  },
  server: {
    meter: [],
    net: ["meter"],
    directory: [],
    resources: [],
    profile: [],
    rooms: ["directory", "meter", "profile"],
    lobby: ["directory", "rooms"],
    sessions: ["net", "meter", "profile", "rooms", "lobby", "resources"],
    handshake: ["net", "directory", "rooms", "lobby", "sessions"],
    stores: [],
    saving: ["meter", "rooms", "stores"],
    matchmaker: ["rooms/room.ts", "rooms/room-handle.ts", "rooms/refusal.ts"],
  },
};
const PORTABLE =
  "protocol-codec loss-detector resource-formats connection replication netsim".split(" ");
const NO_NODE = { regex: "^node:", message: "This package has no I/O, and runs in browsers too." };
/** A format's own folder is named only by the entries, from which a session picks one. */
const NO_FORMAT = { regex: "(^|/)v\\d+/", message: "Use the StateFormat interface." };

const restrict = (files, patterns) => ({
  files: [files],
  rules: { "no-restricted-imports": ["error", { patterns }] },
});

function folderRule(id, folder, allowed) {
  const open = allowed.map((name) => (name.endsWith(".ts") ? `${name}$` : `${name}/`));
  const others = Object.keys(ALLOWED[id]).filter((name) => name !== folder);
  const regex = `^(\\.\\./)+(?!${[...open, "$"].join("|")})(${others.join("|")})/`;
  const message = `${folder}/ may import ${allowed.join(", ") || "no other folder"}.`;
  const more = PORTABLE.includes(id) ? [NO_NODE, NO_FORMAT] : [];
  return restrict(`packages/${id}/src/${folder}/**`, [{ regex, message }, ...more]);
}

/** For eslint. A later entry replaces an earlier one for the same file. */
export const importRules = [
  restrict(`packages/{${PORTABLE}}/src/**`, [NO_NODE]),
  {
    files: [`packages/{${PORTABLE}}/src/**`],
    rules: {
      "no-restricted-globals": ["error", "Buffer", "Date", "performance", "process", "setTimeout"],
    },
  },
  ...Object.entries(ALLOWED).flatMap(([id, folders]) =>
    Object.entries(folders).map(([folder, allowed]) => folderRule(id, folder, allowed)),
  ),
];
