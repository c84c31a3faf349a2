// From tarballs. git-install.test.ts does the same from a git URL.
import { inject } from "vitest";
import { testTemplates } from "./support/templates.ts";

testTemplates(() => inject("project"));
