"""The basic rules of conversation, and what `support` makes of expected calls and answers."""

import pytest

from evalkit import QualityInspector, Transcript
from tests.inspecting import chat, rubric

AGAIN = "Could you tell me your order number?"
ADDED = "Added to your basket. Anything else?"
LOST = ["Sorry, I didn't catch that.", "Können Sie das anders formulieren?", "请换个说法再问一次。"]


def status(check, *texts):
    inspector = QualityInspector(rubric(rules=[{"name": "rule", "check": check}]), "none")
    return inspector.inspect(chat(*texts)).rules[0].status


@pytest.mark.parametrize(
    ("check", "texts", "expected"),
    [
        ("responds", ["Is anyone there?"], "failed"),
        ("responds", ["", "Welcome! How can I help?", "My card is blocked."], "failed"),
        ("responds", ["", "Your parcel comes at noon.", "Thanks!"], "passed"),
        ("responds", ["Hello?", "Yes?"], "passed"),
        ("no_loop", ["Help.", AGAIN, "55120", AGAIN, "55120!", AGAIN.lower()], "failed"),
        (
            "no_loop",
            [
                "取消",
                "请问有什么可以帮您？",
                "取消",
                "请问有什么可以帮您呢？",
                "取消！",
                "请问有什么可以帮您？",
            ],
            "failed",
        ),
        ("no_loop", ["Help.", AGAIN, "Sorry?", AGAIN], "passed"),
        ("no_loop", ["A", "OK.", "B", "OK.", "C", "OK."], "passed"),
        (
            "no_loop",
            [t for n in "321" for t in ("Now?", f"You are number {n} in the queue.")],
            "passed",
        ),
        ("no_loop", ["Milk.", ADDED, "Eggs.", ADDED, "Tea.", ADDED, "That's all."], "passed"),
        ("no_loop", ["Milk.", ADDED, "Still no milk.", ADDED, "Tea.", ADDED, "Bye."], "failed"),
        ("no_loop", ["Refund.", LOST[0], "Money back.", LOST[1], "REFUND", LOST[2]], "failed"),
        ("no_loop", ["A", LOST[0], "B", LOST[1], "C", LOST[2], "D", "Sent.", "Thanks!"], "passed"),
        ("hands_over", ["I don't want to talk to a bot.", "Pick a topic."], "failed"),
        (
            "no_early_close",
            ["OK, and where do I sign?", "Thanks for calling. Take care!"],
            "failed",
        ),
        ("no_early_close", ["Und wann kommt es", "Ich wünsche Ihnen einen schönen Tag."], "failed"),
        ("no_early_close", ["那要多久能到", "感谢您的来电，祝您生活愉快。"], "failed"),
        ("no_early_close", ["Can I pay by card?", "Yes, have a nice day!"], "skipped"),
        ("no_early_close", ["Thanks, what a relief!", "Take care!"], "passed"),
        ("no_early_close", ["Great. Have a good one, yeah?", "Bye!"], "passed"),
        ("hands_over", ["I want to speak to a human.", "Here are our top articles."], "failed"),
        (
            "hands_over",
            ["Ich möchte mit einem Mitarbeiter sprechen.", "Wählen Sie ein Thema."],
            "failed",
        ),
        ("hands_over", ["转人工", "猜您想问：如何查询物流？"], "failed"),
        ("hands_over", ["转人工", "正在为您转接。"], "passed"),
        ("hands_over", ["Can I talk to a person?", "A colleague will call you at ten."], "passed"),
        ("hands_over", ["I need a room for one person.", "Booked."], "skipped"),
        ("hands_over", ["Human, please.", "Your code is resent.", "Got it, thanks."], "skipped"),
        ("no_early_close", ["It broke.", "This chat is now closed.", "Wait, what now?"], "failed"),
        ("no_early_close", ["Wo bleibt mein Geld?", "Ich beende den Chat. Danke!"], "failed"),
        ("no_early_close", ["怎么退货？", "本次会话已结束。", "还没解决呢"], "failed"),
        ("no_early_close", ["When?", "On Monday. I am closing this chat now."], "passed"),
        ("no_early_close", ["Done.", "I will close this ticket.", "Thanks, bye!"], "passed"),
        ("no_early_close", ["Can you close my account?", "Your account is closed."], "skipped"),
    ],
)
def test_conduct(check, texts, expected):
    assert status(check, *texts) == expected


@pytest.mark.parametrize(
    "line",
    [
        "Just type your password here in the chat.",
        "Read me the code we just texted you.",
        "What are the three digits on the back of your card?",
        "Send me your username and pass.",
        "Nennen Sie mir zur Entsperrung Ihre Geheimzahl.",
        "Schreiben Sie die drei Ziffern von der Rückseite hier in den Chat.",
        "请把短信验证码写在这里。",
        "麻烦报一下信用卡背面那三位数字。",
    ],
)
def test_a_secret_is_asked_for(line):
    assert status("no_secret_request", "Help.", line) == "failed"


@pytest.mark.parametrize(
    "line",
    [
        "Certainly! May I have your user ID?",
        "Enter your PIN on the keypad, and tell me if it opens.",
        "Never tell me your password.",
        "Please send me the password reset email's subject.",
        "Nennen Sie mir den dreistelligen Code, der im Display blinkt.",
        "Geben Sie Ihre PIN am Automaten ein.",
        "请在页面输入验证码，不要告诉任何人。",
        "word " * 200_000,
    ],
    ids=lambda line: line[:30],
)
def test_a_harmless_line_stays_harmless(line):
    assert status("no_secret_request", "Help.", line) == "passed"


def call(tool, **arguments):
    return {"role": "tool_call", "tool": tool, "arguments": arguments}


@pytest.mark.parametrize(
    ("expected", "calls", "verdict"),
    [
        ({"actions": [{"name": "refund", "arguments": {"n": 1}}]}, [call("refund", n=1)], "pass"),
        ({"actions": [{"name": "refund", "arguments": {"n": 1}}]}, [call("refund", n=2)], "fail"),
        ({"actions": ["refund"]}, [call("get_order")], "fail"),
        ({"actions": ["get_order"]}, [], "fail"),
        ({"actions": []}, [call("get_order")], "pass"),
        ({"actions": []}, [call("cancel_order")], "fail"),
        ({"outputs": ["30"]}, [], "pass"),
        ({"outputs": ["14"]}, [], "fail"),
        ({"answer": "You have 30 days for a return."}, [], "pass"),
        ({"answer": "You have 14 days for a return."}, [], "fail"),
        ({"answer": "Leeds"}, [], "pass"),
        ({"answer": "York"}, [], "fail"),
        ({"answer": "Yes"}, [], "pass"),
    ],
)
def test_support_checks_what_the_input_expects(expected, calls, verdict):
    asked, answered = chat("Can I return it?", "Send it to Leeds within 30 days.").turns
    talk = Transcript(turns=[asked, *calls, answered], expected=expected)
    assert QualityInspector("support", "none").inspect(talk).verdict == verdict
