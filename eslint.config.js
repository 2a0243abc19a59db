// @ts-check
import js from "@eslint/js";
import globals from "globals";

// The player's first modules are not checked. Every other file is.
const UNCHECKED = `axis boundary colours curve diagram dom dots easel leaves legend loss main
  model numbers picture player plot pointer relief run stages strip sums surface
  transport tree view views worksheet`;

// TypeScript follows imports into those modules, so it checks only the files that ask for it.
/** @type {import("eslint").Rule.RuleModule} */
const asksForTypes = {
  create: (context) => ({
    Program(node) {
      if (!context.sourceCode.text.startsWith("// @ts-check\n"))
        context.report({ node, message: "Begin the file with // @ts-check" });
    },
  }),
};

export default [
  { ignores: [".venv", ...UNCHECKED.split(/\s+/).map((name) => `gbt/ui/player/static/${name}.js`)] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    plugins: { gbt: { rules: { "asks-for-types": asksForTypes } } },
    rules: { "gbt/asks-for-types": "error", eqeqeq: "error", "prefer-const": "error" },
  },
];
