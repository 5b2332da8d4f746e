import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  { files: ["sim/js/node/*.js"], languageOptions: { globals: { host: "readonly" } } },
  { files: ["sim/host/node/runner/*.js"], languageOptions: { globals: { marker: "readonly", nativeImport: "readonly" } } },
];
