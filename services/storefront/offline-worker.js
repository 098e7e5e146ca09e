// The service worker that shows a fan's tickets with no signal. A worker cannot control a path above
// its own, so this one is at the root.
//
// It is registered for each address that has tickets, such as /?event=summer, so no other page meets
// it. It answers only for the load of that page, and only if the network fails or is silent. It then
// gives assets/offline/page.html, which reads the tickets from storage. It keeps no answer of the API.

/* global pageCopy */
/** @type {any} */ (self).importScripts("/assets/offline/page-copy.js");

const WAIT_FOR_NETWORK_MS = 4000;
const RENEW_AFTER_MS = 3_600_000;
/** The offline page asks for its files under this path, so the live page never gets one of them. */
const COPIED = "/assets/copied/";
const offlinePage = pageCopy("onsale-tickets-", "/assets/offline/page.html");

/** All registrations share one copy, and the lock lets only one of them fetch it. */
function renewIfOld() {
  return navigator.locks.request("offline page", async () => {
    const date = (await offlinePage.file())?.headers.get("Date");
    if (!date || Math.abs(Date.now() - Date.parse(date)) > RENEW_AFTER_MS)
      await offlinePage.renew();
  });
}

/**
 * A cache may have the page while the API is out of reach, so that is asked too.
 * @param {Request} request
 * @param {(work: Promise<unknown>) => void} meanwhile
 */
async function load(request, meanwhile) {
  const live = fetch(request);
  const signal = AbortSignal.timeout(WAIT_FOR_NETWORK_MS);
  const silence = new Promise((_, reject) => signal.addEventListener("abort", reject));
  const both = Promise.all([live, fetch("/ticket-keys", { cache: "no-cache", signal })]);
  const isOnline = await Promise.race([both, silence]).then(
    (replies) => /** @type {Response[]} */ (replies).every(({ status }) => status < 500),
    () => false,
  );
  if (isOnline) meanwhile(renewIfOld().catch(() => {}));
  const page = !isOnline && (await offlinePage.file().catch(() => null));
  if (!page) return live;
  const text = (await page.text()).replaceAll('"/assets/', `"${COPIED}`);
  return new Response(text, { headers: page.headers });
}

addEventListener("install", (/** @type {any} */ event) => {
  event.waitUntil(renewIfOld().then(() => /** @type {any} */ (self).skipWaiting()));
});

addEventListener("fetch", (/** @type {any} */ event) => {
  const { pathname, searchParams } = new URL(event.request.url);
  // A scope is a prefix, so that of `summer` also takes in `summer-2`.
  const [[name, id]] = new URL(/** @type {any} */ (self).registration.scope).searchParams;
  if (event.request.mode === "navigate" && searchParams.get(name) === id)
    event.respondWith(load(event.request, (work) => event.waitUntil(work)));
  else if (pathname.startsWith(COPIED))
    event.respondWith(offlinePage.file(pathname.replace(COPIED, "/assets/")));
});
