"""A failure's message says in words what its path points at."""

import pytest

from evalkit.rubric.path_words import in_words


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("order.items[0].price", "order.items[0].price"),
        (
            "state.tickets[?closed && !answer].id",
            "the id of state.tickets with closed and not answer",
        ),
        ("min(booking.flights[].date)", "the lowest date of booking.flights"),
        (
            "length(arguments.cards[?starts_with(id, 'gift')])",
            'the number of arguments.cards where id starts with "gift"',
        ),
        (
            "state.orders[?total > `50`] | length(@)",
            "the number of items of state.orders where total is over 50",
        ),
        (
            "product([`50`, length(booking.passengers)])",
            "the product of 50 and the number of booking.passengers",
        ),
        ("hours_between(order.placed, time)", "the hours from order.placed to time"),
        (
            "is_subset(arguments.ids, order.items[].id)",
            "each arguments.ids is among the id of order.items",
        ),
        ("state.*.{a: x, b: y}", "the x and y of state"),
        ("sort_by(calls, &time)[-1].tool", "the tool of the last of calls by time"),
    ],
)
def test_a_path_in_words(path, words):
    assert in_words(path) == words
