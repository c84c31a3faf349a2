// Fails if files of a package import each other in a circle. Imports of types count too.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ts from "typescript";
import { root } from "./public-packages.mjs";

const cleared = new Set();

function importsOf(file) {
  return ts
    .preProcessFile(readFileSync(file, "utf8"), true, true)
    .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
    .map(({ fileName }) => join(dirname(file), fileName));
}

function visit(file, way) {
  if (way.includes(file)) {
    const circle = [...way.slice(way.indexOf(file)), file].map((each) => relative(root, each));
    console.error(`A circle of imports:\n  ${circle.join("\n  ")}`);
    process.exitCode = 1;
  } else if (!cleared.has(file)) {
    for (const next of importsOf(file)) visit(next, [...way, file]);
    cleared.add(file);
  }
}

const sources = readdirSync(join(root, "packages")).map((id) => join(root, "packages", id, "src"));
for (const source of sources.filter((path) => existsSync(path))) {
  for (const name of readdirSync(source, { recursive: true })) {
    if (/\.tsx?$/.test(name)) visit(join(source, name), []);
  }
}
