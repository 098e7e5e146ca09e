// Having one's links mailed again. The page never learns whether the address is known.
import { addressFrom, emailField } from "../choosing/email.js";
import { call } from "../core/api.js";
import { form, h, notice } from "../core/dom.js";
import { attempt, card, refusalOf } from "../core/page.js";
import { explain, say, words } from "../core/words.js";

let askedFor = "";

/** @param {string} email */
async function ask(email) {
  askedFor = "";
  await call("/order-reminders", { json: { email } });
  askedFor = email;
}

export function reminderCard() {
  return card(
    words.mine.lost,
    form(
      words.mine.send,
      (fields) => attempt("reminder", () => ask(addressFrom(fields.get("email")))),
      h("p", {}, words.mine.howToFind),
      emailField({ required: true }),
      refusalOf("reminder", explain),
    ),
    h(
      "div",
      { role: "status" },
      askedFor && notice("good", h("p", {}, say(words.mine.sent, { email: askedFor }))),
    ),
  );
}
