"""The action log, through the operator's command."""

import json
import re
import shlex

import pytest

from harness.sale import NO_QUEUE

DONE, REFUSED, USAGE = range(3)


@pytest.fixture
def ctl(stack):
    def run(line, code=DONE):
        result = stack.onsalectl(*shlex.split(line))
        assert result.returncode == code, result.stdout + result.stderr
        return json.loads(result.stdout) if "--json" in line else result.stdout + result.stderr

    return run


def test_changes_are_listed_with_their_reasons_and_values(ctl, new_sale):
    tiers = [{"id": "adult"}, {"id": "child", "price": 1200}]
    sale = new_sale(queue=NO_QUEUE, tiers=tiers, timeZone="Asia/Tokyo")
    order = sale.buy(sale.buyer(), "A-1")
    sale.patch(tiers=[tiers[0], {"id": "child", "price": 950}]).expect(200)

    ctl(f"event update {sale.id} --name Winter --reason '100% 雨 & wind'")
    ctl(f"order refund {order['reference']} --reason Ill")

    listed = ctl(f"actions --event {sale.id}")
    assert re.match(
        rf"\S+ \S+ \+0900  Admin key  order.refund  {sale.id}  {order['reference']}\n", listed
    )
    for line in [
        "why: Ill",
        "amount: 49.50 EUR",
        'why: 100% 雨 & wind\n    name: "Summer Tour" -> "Winter"',
        f"{sale.id}\n    tiers.child.price: 12.00 EUR -> 9.50 EUR\n2",
    ]:
        assert line in listed
    [refund] = ctl(f"actions --order {order['reference']} --staff admin --json")["actions"]
    assert refund["after"]["amount"] == 4950
    assert "order.refund" not in ctl(f"actions --event {sale.id} --order none")
    assert "nothing that matches" in ctl(f"actions --event {sale.id} --staff nobody")
    assert "Check the id" in ctl("actions --event no-such-event", REFUSED)
    assert "--order" in ctl("actions --order x", USAGE)
    assert "one line" in ctl(f"event update {sale.id} --name X --reason 'a\nb'", REFUSED)
    assert "Not settled yet. The sale has not closed." in ctl(f"settlement {sale.id}")


def test_every_command_that_changes_something_takes_a_reason(ctl):
    commands = re.findall(r"^  ([a-z]+(?: [a-z]+)?)\b", ctl("--help"), re.MULTILINE)
    verbs = (
        "rename|create|update|delete|add|set|import|price|picture|publish|block|unblock|end|refund|"
    )
    verbs += "resend|issue|guests|pay|move|cancel|settle|dismiss|discard|erase|remove|undo|override"
    changing = [it for it in commands if re.search(rf"\b({verbs})$", it)]

    assert len(changing) > 30
    assert [it for it in changing if "--reason" not in ctl(f"{it} --help")] == []
