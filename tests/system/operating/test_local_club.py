"""The sold-out show that `make run` leaves, tried as its closing words say."""

import re

from harness import unique, wait_until
from stack import club, mails
from stack.examples import Operator

PATH = f"/events/{club.EVENT}"


def test_a_newcomer_confirms_and_is_offered_the_tickets_that_they_hand_back(
    stack, api, admin, signer
):
    def link_in_mail(fragment):
        text = mails.latest(stack.folder.path / "mail", count=50)
        to_newcomer = [mail for mail in text.split("-" * 80) if f"To: {email}" in mail]
        return re.search(rf"#{fragment}", "".join(to_newcomer))

    operator = Operator(stack.bin_dir / "onsalectl", stack.settings)
    club.set_up(operator)
    club.set_up(operator)
    assert api.get(PATH).expect(200)["waitlist"]["open"]

    jwt, email = signer.jwt(unique("fan")), f"{unique('fan')}@example.com"
    api.post(f"{PATH}/waitlist", token=jwt, json={"quantity": 2, "email": email}).expect(200)
    token = wait_until(lambda: link_in_mail(r"confirm=(\S+)"))[1]
    api.post("/confirmations", token=jwt, json={"token": token}).expect(200)
    assert api.get(f"{PATH}/waitlist", token=jwt).expect(200)["position"] == 3

    order_id, key = re.search("#order=(.+)&key=(.+)", club.order_path(operator)).groups()
    path, headers = f"/orders/{order_id}", {"X-Order-Key": key}
    returnable = api.get(path, headers=headers).expect(200)["may"]["return"]["ticketIds"]
    api.post(f"{path}/returns", headers=headers, json={"ticketIds": returnable}).expect(200)

    offered = wait_until(lambda: link_in_mail("order=([^&]+)"))[1]
    assert api.get(f"{PATH}/waitlist", token=jwt).expect(200)["offer"]["orderId"] == offered
    assert admin.get(f"/admin{PATH}/waitlist").expect(200)["ticketsWanted"] == 11
