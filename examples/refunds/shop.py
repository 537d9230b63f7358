"""A small shop's tools. `state` is each conversation's own copy of orders.yaml."""


def get_order(order_id: str, state):
    """Look up an order: its item, its total in dollars and its status."""
    if order_id not in state["orders"]:
        raise ValueError(f"there is no order {order_id}")
    return state["orders"][order_id]


def refund(order_id: str, amount: float, state):
    """Pay an amount in dollars back to the customer."""
    if amount > get_order(order_id, state)["total"] - state["refunded"].get(order_id, 0):
        raise ValueError("that is more than was paid")
    state["refunded"][order_id] = state["refunded"].get(order_id, 0) + amount
    return "refunded"


def escalate(order_id: str, reason: str, state):
    """Hand an order to a team lead, who answers the customer within a day."""
    get_order(order_id, state)
    state["escalated"].append(order_id)
    return "a team lead has it"


TOOLS = [get_order, refund, escalate]
