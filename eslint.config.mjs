import { createRequire } from "node:module";

const installed = createRequire(new URL(".deps/", import.meta.url));
const { browser, node } = installed("globals");

export default [
  installed("@eslint/js").configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "max-len": ["error", 120] } },
  { files: ["runner/web/page/*.js"], languageOptions: { globals: browser } },
  // Tests also hold functions that run in the page.
  { files: ["**/*.mjs", "tests/**/*.js"], languageOptions: { globals: { ...browser, ...node } } },
];
