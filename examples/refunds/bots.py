"""Two agents that need no model. Like a model, each replies with words or with a call."""

import json
import re


def generous(messages):
    """Refunds whatever the order cost."""
    return _reply(messages, limit=float("inf"))


def careful(messages):
    """Hands orders over $100 to a team lead."""
    return _reply(messages, limit=100)


def _reply(messages, limit):
    order_id, last = re.search(r"A\d+", messages[0]["content"])[0], messages[-1]
    if last["role"] == "user":
        return _call("get_order", order_id=order_id)
    if not last["content"].startswith("{"):
        return f"I am sorry about that. Order {order_id}: {last['content']}."
    total = json.loads(last["content"])["total"]
    if total > limit:
        return _call("escalate", order_id=order_id, reason="The refund is over the limit.")
    return _call("refund", order_id=order_id, amount=total)


def _call(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "tool_calls": [{"type": "function", "function": function}]}
