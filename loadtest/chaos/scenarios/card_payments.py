"""The habits of those who pay on Stripe's page. The double sends no webhooks, so these do."""

import time

from .api import about_order
from .generator import Json
from .shopper import Habit, Shopper

WEBHOOK_LOST, DISPUTED, REFUNDED_AT_STRIPE, PAID_OUT = MILESTONES = (
    "a webhook was lost",
    "a payment was disputed",
    "a payment was refunded in the dashboard",
    "the operator refunded a card payment",
)


async def _charge(shopper: Shopper, order: Json) -> Json | None:
    """Opens the order's page and pays on it. Returns the session, if the card was charged."""
    api, stripe = shopper.sale.api, shopper.sale.stripe
    answer = await api.until_answered(api.checkout(shopper.customer, order))
    if answer.status != 200:
        return None
    session: Json = stripe.sessions[answer.body["paymentUrl"].rpartition("/")[2]]
    began = time.monotonic()
    try:
        stripe.complete(session)
    except AssertionError:  # the double's way of saying that the page has expired
        return None
    facts = {"paymentId": session["payment_intent"], "amount": session["amount_total"]}
    api.record("charge", began, about_order(shopper.customer, order), facts)
    return session


async def _send_webhook(shopper: Shopper, order: Json, kind: str, thing: Json) -> str | None:
    """Sends a webhook until it is acknowledged, and sometimes once more. Returns its outcome."""
    api = shopper.sale.api
    webhook = api.webhook(shopper.customer, order, kind, thing)
    answer = await api.until_answered(webhook)
    if shopper.random.random() < 0.2:
        await api.once(webhook)
    return answer.body.get("outcome")


async def pay_on_the_page(shopper: Shopper, order: Json) -> None:
    if session := await _charge(shopper, order):
        await _send_webhook(shopper, order, "checkout.session.completed", session)


async def _buy(shopper: Shopper) -> tuple[Json, Json] | None:
    """Returns the order and its session, if the payment bought the tickets."""
    if (
        (order := await shopper.hold())
        and (session := await _charge(shopper, order))
        and await _send_webhook(shopper, order, "checkout.session.completed", session) == "applied"
    ):
        return order, session
    return None


async def pays_by_card(shopper: Shopper) -> None:
    if bought := await _buy(shopper):
        shopper.record_purchase(bought[0])


async def pays_and_the_webhook_is_lost(shopper: Shopper) -> None:
    if (order := await shopper.hold()) and await _charge(shopper, order):
        shopper.sale.record_sold(order)
        shopper.sale.milestones.add(WEBHOOK_LOST)


async def is_refunded_to_the_card(shopper: Shopper) -> None:
    if bought := await _buy(shopper):
        await _ask_for_a_refund(shopper, bought[0])
        shopper.sale.milestones.add(PAID_OUT)


async def disputes_the_payment(shopper: Shopper) -> None:
    """The operator then refunds the order too, and may yet win the dispute."""
    if not (bought := await _buy(shopper)):
        return
    (order, session), stripe, began = bought, shopper.sale.stripe, time.monotonic()
    dispute = stripe.dispute(session)
    await _reverse(shopper, order, began, "charge.dispute.created", dispute)
    if shopper.random.random() < 0.5:
        stripe.change(dispute, "won", "charge.dispute.closed")
        await _send_webhook(shopper, order, "charge.dispute.closed", dispute)
    shopper.sale.milestones.add(DISPUTED)


async def is_refunded_in_the_dashboard(shopper: Shopper) -> None:
    """The operator then refunds the order too."""
    if not (bought := await _buy(shopper)):
        return
    (order, session), began = bought, time.monotonic()
    refund = shopper.sale.stripe.refund_in_dashboard(session)
    await _reverse(shopper, order, began, "refund.created", refund)
    shopper.sale.milestones.add(REFUNDED_AT_STRIPE)


async def _reverse(shopper: Shopper, order: Json, began: float, kind: str, thing: Json) -> None:
    api = shopper.sale.api
    facts = {"paymentId": thing["payment_intent"]}
    api.record("reversal", began, about_order(shopper.customer, order), facts)
    await _send_webhook(shopper, order, kind, thing)
    # What the buyer then sees is the evidence, since the refund would void the tickets anyway.
    await api.until_answered(api.read(shopper.customer, order))
    await _ask_for_a_refund(shopper, order)


async def _ask_for_a_refund(shopper: Shopper, order: Json) -> None:
    await shopper.sale.api.until_answered(shopper.sale.api.refund(order))


CARD_HABITS: dict[Habit, int] = {
    pays_by_card: 3,
    pays_and_the_webhook_is_lost: 1,
    is_refunded_to_the_card: 1,
    disputes_the_payment: 1,
    is_refunded_in_the_dashboard: 1,
}
