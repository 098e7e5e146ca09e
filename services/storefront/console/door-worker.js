// The service worker that lets the door's page load with no network. Its scope is door.html alone,
// so the console never sees it, and it never answers for the API.
//
// Each load of the page fetches a new copy of all its files, and uses that if it comes in time. If
// not, the page gets the copy from before, and the new one serves the next load.

/* global pageCopy */
/** @type {any} */ (self).importScripts("/assets/offline/page-copy.js");

const WAIT_FOR_COPY_MS = 2000;
const CATALOGUES = ["/console/locales", "/assets/locales", "/assets/locales/all"].flatMap(
  (folder) => ["en", "ja", "ko"].map((tag) => `${folder}/${tag}.json`),
);
const doorPage = pageCopy("onsale-door-", "/console/door.html", CATALOGUES);

addEventListener("install", (/** @type {any} */ event) => {
  event.waitUntil(doorPage.renew().then(() => /** @type {any} */ (self).skipWaiting()));
});

addEventListener("fetch", (/** @type {any} */ event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  let kept;
  if (request.mode === "navigate") {
    const fetching = doorPage.renew().catch(() => {});
    const patience = new Promise((resolve) => setTimeout(resolve, WAIT_FOR_COPY_MS));
    event.waitUntil(fetching);
    kept = Promise.race([fetching, patience]).then(() => doorPage.file());
  } else if (/^\/(assets|console)\//.test(pathname)) {
    kept = doorPage.file(pathname);
  }
  if (kept) event.respondWith(kept.catch(() => null).then((file) => file ?? fetch(request)));
});
