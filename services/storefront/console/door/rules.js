// What a code is told when the server cannot be asked: the rules of scan_result.sql, on the list.
// docs/guides/tickets.md gives the layout of a code.
import { recall } from "../../assets/core/storage.js";
import { list, serverNow, ticketOf } from "./list.js";

/**
 * @typedef {{tierName?: Words | null} & {[Field in "ticketId" | "reference" | "digest" | "voidedAs"
 *   | "usedAt" | "gate" | "tier" | "section" | "row" | "number" | "seat" | "slotStartsAt"
 *   | "lastEntryAt"]?: string | null}} Ticket The API's DoorTicket, as far as it is known.
 *
 * @typedef {object} Answer The API's Checkin, or the device's own.
 * @property {string} result also `unverified`, if the browser cannot check a signature
 * @property {"early" | "late"} [timing]
 * @property {Ticket} [ticket]
 * @property {string | null} [name] on the ticket, which only the server knows
 * @property {{name: Words, startsAt?: string | null, timeZone: string}} [event]
 * @property {boolean} [isFlagged] the code is well signed, but newer than the list
 */

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
// The last letter has two spare bits. If they could vary, a void code could pass for a new one.
const WHOLE_CODE = /^A[E-H][A-Z2-7]{151}[AEIMQUY4]$/;
const LONGEST_SLOT_SECONDS = 86_400;

/** Browsers give WebCrypto only to pages on HTTPS. */
export const canHash = Boolean(crypto.subtle);

/** @param {Uint8Array} bytes */
const hex = (bytes) => [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {string} text */
export async function sha256(text) {
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))));
}

/** @param {string} code */
function unpack(code) {
  const bits = [...code].map((it) => BASE32.indexOf(it).toString(2).padStart(5, "0")).join("");
  return Uint8Array.from(bits.match(/.{8}/g) ?? [], (byte) => parseInt(byte, 2));
}

/** @param {string} code Returns the id that it claims, without hyphens, or "" if it is no code. */
export function ticketIdIn(code) {
  return WHOLE_CODE.test(code) ? hex(unpack(code).slice(4, 20)) : "";
}

/**
 * @param {Ticket} ticket
 * @returns {Answer}
 */
export function judge(ticket) {
  const grace = (list.latest?.event.entryGraceMinutes ?? 0) * 60_000;
  if (ticket.voidedAs) return { result: "void", ticket };
  if (ticket.usedAt) return { result: "alreadyUsed", ticket };
  if (ticket.slotStartsAt && serverNow() < Date.parse(ticket.slotStartsAt) - grace)
    return { result: "outsideWindow", timing: "early", ticket };
  if (ticket.lastEntryAt && serverNow() > Date.parse(ticket.lastEntryAt) + grace)
    return { result: "outsideWindow", timing: "late", ticket };
  return { result: "admitted", ticket };
}

/**
 * A code that is not in the list has only its signature, its event and its slot's start to go by.
 * @param {string} code
 * @returns {Promise<Answer>}
 */
export async function judgeUnlisted(code) {
  const bytes = unpack(code);
  const jwk = list.latest?.keys.find(({ kid }) => kid === hex(bytes.slice(1, 4)));
  if (!WHOLE_CODE.test(code) || !jwk) return { result: "invalid" };
  const key = await crypto.subtle
    .importKey("jwk", jwk, "Ed25519", false, ["verify"])
    .catch(() => null);
  if (!key) return { result: "unverified" };
  if (!(await crypto.subtle.verify("Ed25519", key, bytes.slice(32), bytes.slice(0, 32))))
    return { result: "invalid" };

  const isFor = async (/** @type {string} */ id) =>
    (await sha256(id)).startsWith(hex(bytes.slice(20, 28)));
  if (!(await isFor(list.eventId))) {
    for (const event of recall("door:events") ?? [])
      if (await isFor(event.id)) return { result: "wrongEvent", event };
    return { result: "wrongEvent" };
  }

  const start = new DataView(bytes.buffer).getUint32(28) * 60 || null;
  const inSameSlot = start && [...list.rows.values()].find((row) => row[9] === start);
  const last = inSameSlot ? inSameSlot[10] : start && start + LONGEST_SLOT_SECONDS;
  const ticket = ticketOf(["", null, null, null, null, null, null, null, null, start, last]);
  return { ...judge(ticket), isFlagged: true };
}
