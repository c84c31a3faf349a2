// Reads the manual. CONTRIBUTING.md says what makes a block a program, a file or a fragment.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Slugger from "github-slugger";
import { marked } from "marked";
import { root } from "../../../scripts/public-packages.mjs";

const inFolder = (folder, name) => readdirSync(join(root, folder)).map((entry) => name(entry));

export function pagePaths() {
  const readmes = readdirSync(join(root, "packages")).flatMap((id) =>
    inFolder(`packages/${id}`, (entry) => `packages/${id}/${entry}`),
  );
  return [...readdirSync(root), ...inFolder("docs", (entry) => `docs/${entry}`), ...readmes].filter(
    (path) => path.endsWith(".md") && !path.endsWith("CHANGELOG.md"),
  );
}

const plainText = (token) => token.tokens?.map(plainText).join("") ?? token.text ?? "";

export function pageOf(path) {
  const page = { path, programs: [], files: [], fragments: [], links: [], anchors: [] };
  const slugger = new Slugger();
  marked.walkTokens(marked.lexer(readFileSync(join(root, path), "utf8")), (token) => {
    if (token.type === "heading") page.anchors.push(slugger.slug(plainText(token)));
    if (token.type === "link" || token.type === "image") page.links.push(token.href);
    if (token.type === "html") {
      page.links.push(...(token.text.match(/(?<=\b(href|src|srcset)=")[^"]+/g) ?? []));
      page.anchors.push(...(token.text.match(/(?<=\b(id|name)=")[^"]+/g) ?? []));
    }
    if (token.type === "code") addBlock(page, token);
  });
  return page;
}

function addBlock(page, { lang = "", text }) {
  const [language, mark] = lang.split(" ");
  if (!["js", "ts"].includes(language) || mark === "unchecked") return;
  const name = /^\/\/ ([\w.-]+\.[cm]?js)\b/.exec(text)?.[1];
  const runs = language === "js" && mark !== "fragment";
  if (runs && name) page.files.push({ name, text });
  else if (runs && /^import /m.test(text)) page.programs.push({ text });
  else page.fragments.push({ text });
}
