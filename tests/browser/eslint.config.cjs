// CommonJS, because only `require` looks in NODE_PATH, and the packages are under build/.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { ignores: ["loadtest/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["loadtest/**/*.js"],
    languageOptions: { globals: { __ENV: "readonly", console: "readonly", crypto: "readonly" } },
  },
];
