"""What staff see of a waiting list and can do to it, by the API and with onsalectl."""

import json
import re

from harness import unique, wait_until
from harness.sale import NO_QUEUE, SLOT


def join(api, sale, quantity, **wishes):
    email = f"{unique('fan')}@example.com"
    body = {"quantity": quantity, **wishes}
    api.post(f"/events/{sale.id}/waitlist", token=sale.buyer(email=email).jwt, json=body).expect(
        200
    )
    return email


def test_staff_count_page_search_and_remove(stack, api, admin, new_sale, new_staff):
    sale = new_sale(seats=2, queue=NO_QUEUE, waitlist={"enabled": True})
    path = f"{sale.admin_path}/waitlist"

    def summary():
        return admin.get(path).expect(200)

    def listed(**query):
        page = admin.get(f"{path}/requests", query=query).expect(200)
        return [(it["position"], it["email"]) for it in page["requests"]], page["next"]

    def offered():
        return admin.get(f"{path}/requests", query={"state": "offered"}).expect(200)["requests"]

    assert admin.get(f"{new_sale().admin_path}/waitlist").expect(200)["state"] == "off"
    assert summary()["state"] == "ready"
    order = sale.buy(sale.buyer(), "A-1", "A-2")
    emails = [join(api, sale, 3), join(api, sale, 2, section="A"), join(api, sale, 2)]
    demand = [(it["section"], it["parties"], it["tickets"]) for it in summary()["demand"]]
    assert (summary()["state"], demand) == ("open", [(None, 2, 5), ("A", 1, 2)])

    first, after = listed(limit=2)
    assert (first, listed(after=after)) == (
        [(1, emails[0]), (2, emails[1])],
        ([(3, emails[2])], None),
    )
    assert listed(q=emails[2].upper()[:-3])[0] == [(3, emails[2])]
    for bad in {"state": "winning"}, {"after": "1"}, {"after": f"{'9' * 19}.1"}, {"q": "a\nb"}:
        admin.get(f"{path}/requests", query=bad).expect(422)
    assert "@" not in new_staff("viewer").get(path).text

    sale.refund(order).expect(200)
    [second] = wait_until(offered)
    assert (summary()["ticketsWanted"], summary()["ticketsOffered"]) == (5, 2)
    assert listed(q=emails[1])[0] == [(None, emails[1])]
    admin.delete(f"{new_sale().admin_path}/waitlist/requests/{second['id']}").expect(404)
    admin.delete(f"{path}/requests/first").expect(404)
    removed = stack.onsalectl("waitlist", "remove", sale.id, second["id"], "--reason", "A tout")
    assert removed.returncode == 0, removed.stderr
    assert admin.get(f"/admin/orders/{second['orderId']}").expect(200)["status"] == "CANCELLED"

    [third] = wait_until(offered)
    assert third["email"] == emails[2]
    sale.pay(admin.get(f"/admin/orders/{third['orderId']}").expect(200)).expect(200)
    admin.delete(f"{path}/requests/{third['id']}").expect(409, "request_ended")
    counts = json.loads(stack.onsalectl("waitlist", "show", sale.id, "--json").stdout)["requests"]
    assert {state for state in counts if counts[state]} == {"waiting", "left", "bought"}
    assert re.search(r"ticketsWanted +3", stack.onsalectl("waitlist", "show", sale.id).stdout)
    assert re.search(
        f"1 +waiting +{emails[0]} +3", stack.onsalectl("waitlist", "list", sale.id).stdout
    )
    printed = stack.onsalectl("waitlist", "list", sale.id, "--state", "left", "--json").stdout
    assert [it["email"] for it in json.loads(printed)["requests"]] == [emails[1]]

    admin.post("/admin/erasures", json={"email": emails[1]}).expect(200)
    log = admin.get("/admin/actions", query={"event": sale.id})
    assert "request.remove" in log.text and emails[1] not in log.text
    sale.assert_sound(applied=1, refund_due=1)


def test_each_slot_has_its_own_positions(api, admin, new_sale):
    sale = new_sale(seats=0, queue=NO_QUEUE, waitlist={"enabled": True})
    sale.add_slots(times=["10:00", "11:00"], capacity=1).expect(201)
    slots = [SLOT, SLOT.replace("10:00", "11:00")]
    for slot in slots:
        sale.pay(sale.ask(slot=slot, tiers={"adult": 1}).expect(201)).expect(200)
    for slot in *slots, SLOT:
        join(api, sale, 1, slot=slot)

    summary = admin.get(f"{sale.admin_path}/waitlist").expect(200)
    assert summary["openSlots"] == 2
    assert [(it["slot"], it["parties"]) for it in summary["demand"]] == [(SLOT, 2), (slots[1], 1)]
    requests = admin.get(f"{sale.admin_path}/waitlist/requests").expect(200)["requests"]
    assert [it["position"] for it in requests] == [1, 1, 2]


def test_onsalectl_runs_a_tour_s_ballot(stack, new_tour):
    tour = new_tour(nights=1, seats=1)

    def run(*arguments, status=0):
        result = stack.onsalectl(*arguments[:2], tour.id, *arguments[2:])
        assert result.returncode == status, result.stderr
        return result.stdout + result.stderr

    assert "no ballot" in run("ballot", "show", status=1)
    window = ["--opens-at", "2036-01-01T00:00:00Z", "--closes-at", "2036-02-01T00:00:00Z"]
    assert re.search(r"beacon.at +2036-02-01 01:00:0", run("ballot", "set", *window))
    assert json.loads(run("ballot", "show", "--json"))["state"] == "scheduled"
    run("ballot", "value", "--randomness", "ab" * 32, status=1)
    assert re.search("state +ballot", run("waitlist", "show"))
    assert "no such request" in run("waitlist", "list")
    assert "removed" in run("ballot", "remove")
