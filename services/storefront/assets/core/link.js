// What a link from a mail or a payment page opens. A fan who only waits never loads this file.
import { progressOf, recorder, session } from "./fan.js";
import { recall, storageWorks } from "./storage.js";

/**
 * @param {URLSearchParams} fragment
 * @param {string} pageId
 */
function followOrderLink(fragment, pageId) {
  const [id, key] = [fragment.get("order"), fragment.get("key")];
  const link = id ? { id, key, event: pageId } : history.state;
  // A link may be old or cut short, so its key replaces a stored one only once it has worked.
  if (link?.key)
    recorder(link.event ?? pageId)(({ keys }) => ({
      keys: { [link.id]: link.key, ...keys },
      link,
    }));
  // Any order but the current one concerns this tab alone, whose history then says so. In a tour,
  // the fan may have gone on to another night.
  if (id && (recall(`tourOf:${pageId}`) || id !== progressOf(pageId).order?.id))
    history.replaceState({ ...link, session: session(), key: storageWorks ? null : key }, "");
}

/**
 * @param {URLSearchParams} fragment
 * @param {string} pageId
 */
export function follow(fragment, pageId) {
  const transfer = fragment.get("transfer");
  if (transfer) history.replaceState({ id: transfer, transfer }, "");
  for (const view of ["waitlist", "ballot", "confirm"]) {
    const link = fragment.get(view);
    if (link) history.replaceState({ view, about: pageId, link, openedBy: session() }, "");
  }
  followOrderLink(fragment, pageId);
}
