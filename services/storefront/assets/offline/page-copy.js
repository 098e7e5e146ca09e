// How a service worker keeps a page with all its files. The door's worker and the tickets' share it.
//
// A copy is a cache of its own and is used only when whole, because modules of two versions may not
// fit together.

/**
 * @param {string} prefix of the caches' names
 * @param {string} page its path
 * @param {string[]} [unlinked] files that it needs, but names in no link or import
 */
function pageCopy(prefix, page, unlinked = []) {
  const FILE_TIMEOUT_MS = 30_000;
  const LINKS = /(?:src=|href=| from )"([./][^"]+)"/g;

  /** Follows the page's links and imports, so that there is no list of files to forget one in. */
  async function renew() {
    /** @type {Map<string, Response>} */
    const files = new Map();
    const seen = new Set();
    /** @param {string} path */
    async function gather(path) {
      if (seen.has(path)) return;
      seen.add(path);
      const signal = AbortSignal.timeout(FILE_TIMEOUT_MS);
      const reply = await fetch(path, { cache: "no-cache", redirect: "error", signal });
      if (reply.status === 404 && path.includes("/all/")) return; // only the edge makes that folder
      if (!reply.ok) throw new Error(`${path}: ${reply.status}`);
      const text = await reply.text();
      files.set(path, new Response(text, { headers: reply.headers }));
      const links = [...text.matchAll(LINKS)].map(([, link]) => new URL(link, reply.url).pathname);
      await Promise.all(links.map(gather));
    }
    await Promise.all([page, ...unlinked].map(gather));

    // The page goes in last, which marks the copy as whole.
    const copy = await caches.open(prefix + crypto.randomUUID());
    const others = [...files].filter(([path]) => path !== page);
    await Promise.all(others.map(([path, file]) => copy.put(path, file)));
    await copy.put(page, /** @type {Response} */ (files.get(page)));
  }

  /** Gives a file of the oldest whole copy. Asking for the page first deletes all but the newest. */
  async function file(path = page) {
    const names = (await caches.keys()).filter((name) => name.startsWith(prefix));
    const pages = await Promise.all(names.map((cacheName) => caches.match(page, { cacheName })));
    const at = path === page ? pages.findLastIndex(Boolean) : pages.findIndex(Boolean);
    if (at < 0) return;
    await Promise.all(names.slice(0, at).map((older) => caches.delete(older)));
    return caches.match(path, { cacheName: names[at] });
  }

  return { renew, file };
}

// Not every browser lets a service worker import a module.
Object.assign(self, { pageCopy });
