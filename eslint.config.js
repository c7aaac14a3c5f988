import js from "@eslint/js";
import globals from "globals";

const parsesMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Build nodes with dom.js." }));

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["web/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": ["error", ...parsesMarkup],
      // The program joins the modules into one script, a line at a time.
      "no-restricted-syntax": ["error",
        { selector: "ExportDefaultDeclaration, ExportSpecifier", message: "Export a declaration by its name." },
        { selector: "ImportDefaultSpecifier, ImportNamespaceSpecifier", message: "Import by name." }],
    },
  },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
