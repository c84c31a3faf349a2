import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";
import { importRules } from "./scripts/folder-rules.mjs";

export default defineConfig(
  { ignores: ["**/dist/"] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    rules: {
      // With noUncheckedIndexedAccess, this is how code states that an index is in range.
      "@typescript-eslint/no-non-null-assertion": "off",
      "@typescript-eslint/consistent-type-imports": "error",
      eqeqeq: "error",
    },
  },
  {
    files: ["**/*.{js,mjs,cjs}"],
    languageOptions: { globals: { console: "readonly", process: "readonly", URL: "readonly" } },
  },
  {
    files: ["packages/*/src/**"],
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  importRules,
);
