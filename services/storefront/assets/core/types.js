/**
 * The API's documents, as far as the pages read them. schema/openapi.yaml is the reference.
 * This file imports and exports nothing, so every module sees its types.
 *
 * @typedef {string | Record<string, string>} Words A text, or one for each language.
 *
 * @typedef {object} Line All that the wait knows of an event, a tour or a site.
 * @property {string} path under which its `queue` and `board` are. The page adds this.
 * @property {string} id
 * @property {string} name
 * @property {string} saleOpensAt
 * @property {string | null} saleClosesAt
 * @property {boolean} guests
 * @property {number} [maxPerCustomer]
 * @property {string | null} [tour] the id of the tour whose line an event uses in place of its own
 * @property {{enabled: boolean, order: string, requireJwt: boolean, inviteOnly: boolean,
 *   paused: boolean, lanes: {name: string, opensAt: string | null}[]}} queue
 *
 * @typedef {Line & {maxPerCustomer: number, currency: string, timeZone: string, fees?: object | null,
 *   events?: SaleEvent[], ballot?: {state: string} | null, waitlist?: Waitlist,
 *   priceRange: {min: number, max: number} | null}} Sale A line for tickets.
 * @typedef {Sale & {events: SaleEvent[]}} Tour
 * @typedef {Sale & EventDetails} SaleEvent
 *
 * @typedef {{enabled: boolean, offerSeconds: number, returns?: boolean, open?: boolean,
 *   keepPlaceUntil?: string | null}} Waitlist
 * @typedef {{key?: string, isLive?: boolean, edits?: number}} RequestNote
 *   What the browser keeps of a fan's request: its link's key, and how often they have changed it.
 *
 * @typedef {object} EventDetails
 * @property {"draft" | "published" | "deleting"} [state] in the operator's list
 * @property {{name: string, address: string | null} | null} venue
 * @property {{name: string, address: string | null, taxNumber: string | null} | null} seller
 * @property {string | null} picture
 * @property {Words | null} [description]
 * @property {boolean} hasTerms
 * @property {{required: boolean}} [names]
 * @property {Words} [resaleNotice]
 * @property {string} [codesAt]
 * @property {number} [codesHoursBefore]
 * @property {{from: string | null, message: Words} | null} [postponed]
 * @property {Cancellation | null} [cancelled]
 * @property {string | null} doorsAt
 * @property {string | null} endsAt
 * @property {string | null} startsAt
 * @property {Tier[]} tiers the public ones, the default first
 * @property {{perTicket: number, percent: number} | null} fees
 * @property {{name: string, percent: number, included: boolean} | null} tax
 * @property {boolean} hasCodes
 * @property {boolean} testPayments
 * @property {number} mapVersion
 * @property {{seats: boolean, standing: boolean, slots: boolean}} sells
 *
 * @typedef {{id: string, name?: Words, needs?: string, maxEach?: number,
 *   sections?: string[], accessible?: boolean}} Tier
 * @typedef {{basePrice?: number | null, tier: string | null, price: number, faceValue?: number,
 *   discount?: number, fee?: number, tax?: number}} PriceRow
 * @typedef {{tiers: Tier[], prices: PriceRow[]}} PriceList
 * @typedef {Record<string, number>} Party How many tickets of each tier.
 *
 * @typedef {{section: string, standing: boolean, available: number, held: number, sold: number,
 *   minPrice: number | null, maxPrice: number | null}} Section
 * @typedef {{available: number, held: number, sold: number}} Totals
 * @typedef {Totals & {sections: Section[]}} Availability
 *
 * @typedef {object} Status
 * @property {string} state
 * @property {string} [queueId]
 * @property {number} [mark]
 * @property {number} [markBase]
 * @property {number} [epoch]
 * @property {number | null} [position]
 * @property {number | null} [etaSeconds]
 * @property {number} [pollAfterSeconds]
 * @property {boolean} [paused]
 * @property {boolean} [rebuilding]
 * @property {string | null} [message]
 * @property {string} [opensAt]
 * @property {string} [serverTime]
 * @property {string} [accessToken]
 * @property {string} [expiresAt]
 * @property {string} [lane]
 * @property {boolean} [laneSpent]
 * @property {boolean} [atLimit]
 * @property {"missed" | "left" | "bought" | "turnOver"} [reason]
 *
 * @typedef {Status & {epoch: number, pollAfterSeconds: number, time: number,
 *   askedAt?: number}} KeptStatus
 *   Of a fan in line, with the server's time when it came, and when a board asked for another.
 * @typedef {{customer: string, base: number, mark?: number}} Entrant
 *   Someone in a draw, with the mark that the line then gave them.
 * @typedef {{data?: Status, problem?: Problem, board?: Board}} Entry
 *
 * @typedef {{available: number, held: number, prices: number[], maxPrice: number | null,
 *   soldOutSections: string[], soldOutSectionCount: number, soldOutEvents?: string[],
 *   waitlist?: {keepPlaceUntil: string | null}}} Stock
 *
 * @typedef {object} Board
 * @property {number} epoch
 * @property {string} state
 * @property {boolean} paused
 * @property {boolean} [rebuilding]
 * @property {string | null} message
 * @property {number} waiting
 * @property {[number, number][]} ladder
 * @property {number} pollUpTo
 * @property {number | null} callsPerSecond
 * @property {number} readAfterSeconds
 * @property {number} spreadSeconds
 * @property {string} opensAt
 * @property {{name: string, opensAt: string, pollUpTo: number}[]} lanes
 * @property {string} [commitment]
 * @property {string | null} [seed]
 * @property {Stock | null} stock
 * @property {number} time its `serverTime`, in ms. The page adds this and the next two.
 * @property {number} readAt on the server's clock
 * @property {number} jitter from 0 to 1, drawn anew at each read
 *
 * @typedef {{seat: string | null, section: string | null, row: string | null,
 *   number: string | null, slot: string | null, tier: string | null, tierName: string | null,
 *   price: number, faceValue: number, discount: number, fee: number, tax: number}} Item
 * @typedef {{ticketId: string, reference: string, status: string, code: string | null,
 *   usedAt: string | null, transferId?: string | null,
 *   voidedAs: "refunded" | "reversed" | "cancelled" | null}} Ticket
 *
 * @typedef {object} Receipt
 * @property {number | null} number
 * @property {string} date
 * @property {keyof typeof import("../locales/en.json").receipt.ways} paidBy
 * @property {boolean} test
 * @property {{name: string, address?: string | null, taxNumber?: string | null} | null} seller
 * @property {{kind: "refunded" | "reversed", amount: number, feeKept: number}[]} refunds
 * @property {number} net
 *
 * @typedef {{at: string, subject: Words | null, message: Words}} Announcement
 *
 * @typedef {{transferId: string, status: string, email: string | null, references: string[],
 *   changedAt: string}} Transfer
 *
 * @typedef {object} Order
 * @property {Announcement[]} [announcements]
 * @property {string} reference
 * @property {Receipt | null} receipt
 * @property {{name: string, percent: number, included: boolean} | null} tax
 * @property {string | null} code
 * @property {string} orderId
 * @property {boolean} [isOffer]
 * @property {string} orderKey
 * @property {string} eventId
 * @property {string} status
 * @property {number} total
 * @property {string} currency
 * @property {string} expiresAt
 * @property {string} payBy
 * @property {string} [payment] only if the box office issued it
 * @property {string | null} email
 * @property {Item[]} items
 * @property {Ticket[]} tickets
 * @property {{ticketId: string, state: "waiting" | "offered" | "sold" | "unsold"}[]} [returns]
 * @property {Transfer[]} [transfers] once it is paid
 * @property {Record<string, {until: string | null} & Record<string, any>>} [may] once it is paid
 * @property {(string | null)[]} [names] of each item
 * @property {string} [codesAt] while the codes are held back
 * @property {string} [exchangeOf] the order whose dearer slot this one pays for
 * @property {{formerSlot: string, slot: string, difference: number, orderId: string | null}[]} [exchanges]
 * @property {number} [net] of all its payments, once it has moved
 * @property {{outcome: string, reason: string | null} | null} lastPayment
 * @property {Cancellation} [cancelled]
 *
 * @typedef {{at: string, message: Words}} Cancellation
 *
 * @typedef {{id: string, startsAt: string, lastEntryAt: string, state: string,
 *   available: number, prices: Record<string, number>}} Slot
 *
 * @typedef {object} SeatColumns A seat map: each list has one entry for each seat, best first.
 * @property {string[]} ids
 * @property {string[]} sections
 * @property {(string | null)[]} rows
 * @property {(string | null)[]} numbers
 * @property {number[]} prices
 * @property {number[] | null} basePrices
 * @property {boolean[]} accessible
 * @property {(number | null)[]} xs
 * @property {(number | null)[]} ys
 *
 * @typedef {object} Picks What the fan has chosen so far, in each way of choosing.
 * @property {string} [panel]
 * @property {number} [quantity]
 * @property {string} [section]
 * @property {boolean} [accessible]
 * @property {string[]} [seats]
 * @property {string} [date]
 * @property {string} [time]
 * @property {Party} [party] for a slot
 * @property {Party} [tiers] for seats and standing areas
 * @property {string} [code] a promo code
 * @property {{code: string, retryAfter: number}} [codeRefusal] why that cannot be used
 * @property {string[]} [opened] the hidden tiers that a code has opened
 *
 * @typedef {object} Copy Tickets as they are kept for a gate with no signal, in the fan's words.
 * @property {string} id of the order or the transfer
 * @property {string} eventId
 * @property {string | null} [tour]
 * @property {string} href
 * @property {string} name
 * @property {number} start in ms
 * @property {string} savedAt
 * @property {string} language
 * @property {string} colours the brand's
 * @property {Child[]} facts
 * @property {Record<string, string>} labels
 * @property {{code: string | null, svg: string, heading: string, alt: string, isUsed: boolean,
 *   lines: Child[]}[]} tickets
 *
 * @typedef {{token: string, endsAt: string}} Turn
 *
 * @typedef {object} Progress How far a fan has got with one line or event. All their tabs share it.
 * @property {string} [customer] whose entry and order these are
 * @property {string} [queueId]
 * @property {KeptStatus} [status] while they are in line
 * @property {Entrant} [entrant]
 * @property {number} [furthest] the position that progress is measured from
 * @property {boolean} [atLimit] as the line said when they joined
 * @property {boolean} [laneSpent] likewise
 * @property {string} [laneAsked] the lane that their sign-in named then
 * @property {{id: string, turnEndsAt?: string}} [night] of a tour, and the turn that it was picked in
 * @property {Picks} [picks]
 * @property {string} [email]
 * @property {string} [holdKey] the Idempotency-Key of their next order
 * @property {{key: string, json: {code?: string, email?: string}, turn?: Turn, at: number}} [asking] an unanswered hold
 * @property {{id: string, turnEndsAt?: string, wentToPay?: boolean, isSpent?: boolean}} [order]
 *   the current one
 * @property {{id: string, key: string}} [link] the last order's link that they followed
 * @property {number} [edits] how often they have changed an order
 * @property {RequestNote} [waitlist]
 * @property {RequestNote} [ballot]
 * @property {{id: string, at: number}} [paying] the offer that they last went to pay for
 * @property {number} [freedAt] when they last let go of their places
 * @property {Record<string, string>} [keys] of each order that has or may get tickets, by its id
 *
 * @typedef {{line?: Line, subtitle?: string, screen?: HTMLElement, cover?: HTMLElement | false | null,
 *   footer?: (HTMLElement | false | null | undefined)[], links?: (HTMLElement | null)[],
 *   warning?: string | false}} Page What goes into the frame.
 * @typedef {{event: SaleEvent, picks: Picks, turn?: Turn}} Choice What a way of choosing is given.
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {import("./api.js").Problem} Problem
 */
