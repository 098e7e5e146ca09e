// What the organiser has announced to the holders of these tickets.
import { h, stack } from "../core/dom.js";
import { dateTime } from "../core/format.js";
import { inLanguage } from "../core/in-language.js";
import { card } from "../core/page.js";
import { words } from "../core/words.js";

/**
 * @param {SaleEvent} event
 * @param {{announcements?: Announcement[] | null}} held an order, or a friend's tickets
 * @returns {Child[]}
 */
export function news(event, { announcements }) {
  if (!announcements) return [];
  const articles = announcements.map(({ at, subject, message }) =>
    h(
      "article",
      { class: "notice" },
      subject && h("h3", {}, inLanguage(subject)),
      ...inLanguage(message)
        .split(/\r?\n/)
        .map((line) => h("p", {}, line)),
      h("p", {}, h("small", {}, dateTime(at, event.timeZone))),
    ),
  );
  // Only the newest comes between the fan and their codes.
  const [newest, ...earlier] = articles;
  const fold =
    earlier.length > 0 && h("details", {}, h("summary", {}, words.mine.earlier), stack(...earlier));
  return [card(words.mail.announcement.heading, newest, fold)];
}
