// ESLint's recommended rules, for the web page and the scripts that test it.
import { createRequire } from "node:module";

const require = createRequire(new URL("../build/tools/npm/", import.meta.url));
const globals = require("globals");

export default [
  require("@eslint/js").configs.recommended,
  { files: ["serve/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**", "scripts/**"], languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
];
