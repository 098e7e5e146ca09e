// The buyer's address. The server judges it: a browser's own rule refuses some that are good.
import { field, h } from "../core/dom.js";
import { words } from "../core/words.js";

/** @param {Record<string, unknown>} attributes */
export function emailField(attributes, label = words.email) {
  const usual = { name: "email", inputmode: "email", autocomplete: "email", maxlength: 254 };
  return field(
    label,
    h("input", { ...usual, autocapitalize: "off", spellcheck: "false", ...attributes }),
  );
}

/** @param {unknown} typed An input method may have made its letters full-width. */
export function addressFrom(typed) {
  return String(typed ?? "")
    .normalize("NFKC")
    .trim();
}
