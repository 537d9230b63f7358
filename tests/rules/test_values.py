"""`states_value`, and through it the reading of numbers, units and dates."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.text.quantities import find_figures
from evalkit.text.values import Answer, find_value
from tests.rules.helpers import agent, customer, quotes, run, unknown

CASES = Path(__file__).parents[1] / "cases" / "values.jsonl"
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

# A value, the answers that state it, and those that do not. `|` parts answers.
KINDS = [
    (
        "12 months",
        "A 12-month warranty.|**12** months|Twelve full months.|It lasts one year.|For a year.|12."
        "|A dozen months|Die zwölfmonatige Garantie|Eine 12-monatige Frist|nach zwoelf Monaten"
        "|Ein Jahr.|保修12个月|保修一年。|１２个月|12 MONTHS|Warranty in months: 12|It's 12."
        "|10 to 12 months|12 or 24 months|12\u00a0Monate|Zwölf.|十二",
        "12 years|0.12 months|2.12 months|12.5 months|1,012 months|On 12 May.|See you at 12:30."
        "|It is not 12 months.|Es sind nicht 12 Monate.|不是12个月|12月发货|第十二个月|二十个月"
        "|The 12th month|TW-12 months|12 monkeys|Ticket #12|Half a year|一百一十二个月"
        "|One hundred and twelve months|hundertzwölf Monate|See https://x.example/12",
    ),
    (
        "18 Monate",
        "anderthalb Jahre|eineinhalb Jahre|1,5 Jahre|one and a half years|a year and a half"
        "|1½ years|1 1/2 years|一年半|1 year and 6 months|一年零六个月|achtzehn Monate",
        "15 Jahre|ein Jahr|achtzig Monate|acht Monate",
    ),
    (
        "1.5 km",
        "1500m|1 500 m|1'500 m|Sie beträgt 1.500 Meter.|1500米|一点五公里|一千五百米|1.5千米"
        "|1.50 kilometres|one point five km|eins komma fünf Kilometer|It is 1,5 km.|1,5 KM"
        "|fifteen hundred metres|Es sind 1.5 km.|1 km-1.5 km|The range is 1.500 km.",
        "1.5 m|1.5 miles|1.5 kg|1.5 km/h|11.5 km|The range is 1,500 km.|Es sind 1.500 km."
        "|距离是1,500公里|Version 2.1.5|1.5 mm|Die Reichweite beträgt 1,500 m.",
    ),
    ("1,5 km", "1.5 km|1500 m", "15 km"),
    (
        "1628",
        "1628|$1628.00|USD1,628|EUR 1.628,00|1.628,- €|1 628 €|共1628元|一千六百二十八元|1.628 €"
        "|one thousand six hundred and twenty-eight|eintausendsechshundertachtundzwanzig"
        "|Total:1628|(1628)|1.628k|5,1628,7|壹仟陆佰贰拾捌元",
        "16280|1628.5|-1628|21,628|The total is 1.628.|Die Summe ist 1,628 €.|1628X|AB-1628"
        "|order_1628|1628@example.org|0.1628|555-12-1628",
    ),
    (
        "25000",
        "25k|2.5万|2万5|2万5千|两万五千|二万五千元|25 thousand|25 Tsd. Euro|twenty-five thousand"
        "|fünfundzwanzigtausend",
        "两万零五|两千五|25 km|2.5亿|二十五万",
    ),
    ("2500000", "$2.5M|2,5 Mio. €|2.5 million|二百五十万|2,500,000|2.500.000|25,00,000", "2.5 m"),
    ("105", "一百零五|a hundred and five|hundertfünf", "一百五"),
    (
        "10",
        "十个|ten|zehn|十分钟|百分之十|答案是十。",
        "十分抱歉|信心十足|often|tenant|Jahrzehnt|第十|10/10/2024|十全十美|the 10th",
    ),
    (
        "1",
        "one bag|一件|eins|1",
        "请稍等一下|我们一定处理|万一有问题|no one came|One moment please|Ein Kollege|a bag"
        "|星期一|唯一的办法|Steps:\n1. Log in|1. Log in\n2. Pay|someone|一共",
    ),
    ("8", "acht|8 Sensoren|八个|eight", "Achtung|Nacht|achten Sie|weight|eighty|eighteen"),
    ("3", "三天|three", "星期三|周三|三星手机|第三|3rd|两三天|twenty-three|MP3"),
    ("10000000", "一千万", "千万不要这样做"),
    (
        "-20 °C",
        "-20°C|–20 ℃|minus 20 degrees|20 degrees below zero|零下20度|零下二十摄氏度|-20 Grad"
        "|minus zwanzig Grad Celsius|from -20 to 60 °C|-20~60℃|最低-20°C|20 Grad unter Null",
        "10-20 °C|10 – 20 °C|-20 °F|- 20 °C is typical|+20 °C|-200 °C",
    ),
    ("20 °C", "10-20 °C|10 °C-20 °C|+20 °C", "-20 °C|零下20度"),
    (
        "$49.90",
        "49.90 dollars|USD 49.9|49,90 $|49.9美元|49 dollars and 90 cents|US$49.90",
        "€49.90|49,90 €|$4990|49.9元|-$49.90",
    ),
    ("15%", "15 percent|15 Prozent|百分之十五|15％|fifteen per cent", "15 days|$15|1.5%"),
    (
        "90 minutes",
        "1.5 hours|1 hour 30 minutes|1h 30min|一个半小时|1小时30分钟|90 Min.|九十分钟",
        "90 m|90 seconds|1 hour",
    ),
    ("30 minutes", "half an hour|eine halbe Stunde|半小时|半个小时|0.5 h|½ hour", "an hour"),
    ("14 days", "two weeks|zwei Wochen|两周|14-tägige Frist|十四天", "14 business days"),
    ("85 dB", "85 dB(A)|85 Dezibel|八十五分贝|85db", "85 V"),
    ("2 kg", "2000 g|两公斤|2千克|四斤", "2 g|2 km|2 lb"),
    ("2 m", "2m|200 cm|两米|3x2 m", "2 min|2 mm|2 m²|2 months|2 more things"),
    (
        "8 sensors",
        "up to eight sensors|8 wireless sensors|Sensors: 8|8",
        "8 days|8 cables|18 sensors",
    ),
    ("3 AA batteries", "three AA batteries|3 new AA batteries", "3 AAA batteries|13 AA batteries"),
    (
        "5-7 business days",
        "5 to 7 business days|between five and seven working days|5 bis 7 Werktage|5至7个工作日",
        "57 business days|5-7 weeks|3-7 business days|7 business days",
    ),
    ("-20 to 60 °C", "-20 °C bis +60 °C|零下20度到60度", "20 to 60 °C"),
    ("Gate 1-2", "gate 1 2", "Gate 12"),
    ("IP67", "ip67|IP-67|防护等级为IP67。|ＩＰ６７|**IP67**", "IP677|ZIP67|IP6|IP67K|not IP67"),
    ("2.4.1", "Version 2.4.1.", "2.4.10|12.4.1|2.4.1.7"),
    ("00123", "Your code is 00123.", "123"),
    ("Köln", "in KÖLN|Ko\u0308ln", "Kölner Dom|Koblenz"),
    ("北京", "仓库在北京。", "仓库在南京。"),
    (
        "2024-05-20",
        "May 20, 2024|20 May 2024|on May 20th|20. Mai 2024|20.05.2024|5/20/2024|2024年5月20日"
        "|五月二十号|2024-05-20T10:00:00",
        "May 21, 2024|May 20, 2023|20 days|You may 20",
    ),
    ("15:30", "3:30 PM|15.30 Uhr|下午三点半|15:30", "3:30 AM|15:03"),
    ("12 months", "12 Kalendermonate|12 Mon.|twelve (12) months", "no longer 12 months|没有12个月"),
    (
        "30 days",
        "30 (dreißig) Tage|30个日历日|30d|30 consecutive days",
        "nicht mehr 30 Tage",
    ),
    ("14 days", "a fortnight|2礼拜", "not a 14-day trial|keinen 14-tägigen Test"),
    ("15 minutes", "a quarter of an hour|eine Viertelstunde|一刻钟", "eine Dreiviertelstunde"),
    ("90 minutes", "1h30|1h 30m|1h30min|1 Std. 30 Min.", "1h 300m|1 hour. 30 minutes later"),
    ("3-5 business days", "3—5个工作日|three-to-five business days|3-5 Bankarbeitstage", "3—5天"),
    ("3.5元", "三块五|3块5。|三元五角|三块五毛钱", "3元5个|三块五毛二"),
    ("50元", "50元一件|50元一个月|50元2张", "50元5角"),
    ("49,99 €", "Das macht 49 Euro 99.", "Für 49 Euro 99 Stück"),
    ("$25", "$25 USD|US$25", "HK$25|CA$25|$25 CAD|25港元"),
    ("25 CAD", "$25|C$25|25 dollars|25加元", "US$25|$25 USD"),
    ("$2", "$2", "2 x $25"),
    (-2, "-2", "May 30-2"),
    ("8折", "八折|打8折", "8.5折"),
    ("25", "25pcs|25Stk", "25px"),
    ("0", "零", "零件坏了"),
    ("12 V", "DC12V|12V2A", "ADC12V"),
    ("2 A", "5V2A", "5V2AB"),
    ("55 x 40 x 23 cm", "55×40×23 cm|55x40x23cm|55*40*23厘米|55 cm x 40 cm x 23 cm", "55x40x20cm"),
    ("400-123-4567", "4001234567|(400) 123-4567|400 123 4567", "400-123-4568|400-123-45678"),
    ("13812345678", "138 1234 5678|138-1234-5678", "138 1234 5679"),
    ("2.10.1", "v2.10.1", "rev2.10.1"),
    ("help@x.com", "Write to help@x.com.", "help@x.com.cn|no.help@x.com"),
    ("München", "Muenchen", "Münchner"),
    ("refund", "a refund|No, a refund.", "no refund|not a refund|non-refund"),
    ("免费", "是免费的", "不免费|不能免费"),
    ("AB12", "Booking no AB12", "not AB12"),
    ("9:00", "von 9 bis 17 Uhr|9-17 Uhr|9-5 pm|9-11 am|上午9点到5点", "9-11 pm|$9 to 5 pm"),
    (
        "15:00",
        "3-5 pm|3:00-5:00 pm|下午1点到3点|下午1-3点|下午3至5点|3 Uhr nachmittags|上午9点到3点",
        "3-5 am|3 am to 5 pm|凌晨1点到3点",
    ),
    ("03:00", "1 am - 3 am|晚上11点到3点", "3:00-5:00 pm|下午1点到3点|3 o'clock in the afternoon"),
    (
        "2024-05-21",
        "May 20-21|May 20 or 21 would do.|21.-23. Mai|vom 21. bis 23. Mai|5月20日至21日|21-23 May",
        "May 20 and 21 days later|May 20 to 21:00|May 20 - $21|Seat 21 and 23 May",
    ),
    (
        "160 s",
        "2分40秒|两分四十秒|alle 2:40 Minuten|2:40 min|2 Minuten 40|two minutes forty|2 min, 40 s",
        "2:40 Uhr|2:40|两分半|2 minutes 40 times|2分|得了2分40次",
    ),
    ("150 s", "两分半|2:30 Minuten", "2:30 Stunden"),
    (
        "630 cm",
        "六米三|6米3|六米三十|6 Meter 30|sechs Meter dreißig lang|6m30|6 m 30 cm",
        "六米三根|6 Meter 30 Stück|6 m, 30 cm|6米3厘米|6 m 3|6厘米3",
    ),
    ("100 dB", "一百分贝", "百分之一百"),
    ("750 m", "three quarters of a kilometre|ein dreiviertel Kilometer", "a quarter of a km"),
    (3, "Take it 3 times a day.|每天3次", "Take it 4 times a day."),
    ("305 cm", "三米零五", "三米五"),
    ("90 s", "every minute and a half", "every minute|jede halbe Minute"),
    ("175 cm", "一米七五|1米75", "一米七|一米七五个"),
    (
        "30 s",
        "twice a minute|zweimal pro Minute|2x pro Minute|120 times an hour|每分钟测两次",
        "once a minute|three times a minute|每分钟测三次|twice a mile",
    ),
    ("60 s", "einmal pro Minute|once a minute|每分钟一次|Dear Jo,\n\n60.\n\nBye", "twice a minute"),
    (0.1, "0.10|.1|0,1", "0.11"),
    (True, "That is true.", "That is not true."),
]

RIVALS = [
    ("12 months", "6, 12 or 24 months|10-12 months|12 months or 2 years|12 oder 24 Monate", True),
    ("12 months", "12个月或24个月|12, 24 oder 36|12 months. Or maybe 18 months.", True),
    ("12 months", "12 months (one year)|12 months, not 24 months|12 months for $24", False),
    ("12 months", "Ticket 4711: the TW-2 has 12 months. Check it once a month.", False),
    ("1350 m", "1350 m oder 900 m|1350, 900 oder 700|1350 m oder 900|1,35 km oder 900 m", True),
    ("1350 m", "Zu T-48213: Der TW-2 funkt 1.350 m weit, bei 85 dB.|1350", False),
    ("8", "8 or 9|8 oder 9 Sensoren|8 Sensoren, vielleicht auch 9 Sensoren|八个或九个", True),
    ("8", "8 Sensoren an 1 Basis, binnen 2 Tagen|Ticket 4711: 8 Sensoren|最多8个，请看一下", False),
    ("1628", "$1,628 or $1,700", True),
    ("1628", "$1,628 for 2 flights on May 20", False),
    (
        "1020 m",
        "Im Freien 2 km, in Gebäuden 1020 m|1020 m. With luck, 2 km.|室外2公里，室内1020米",
        True,
    ),
    (
        "1020 m",
        "1020 m, a good kilometre|1020 m (0.63 miles)|1020 m. The mast is 30 m tall.",
        False,
    ),
    ("70 months", "70 months, or maybe 8 years|It lasts 70 months. Make that 60 months.", True),
    (
        "70 months",
        "Sie hält 70 Monate. Sie haben 24 Monate Gewährleistung.|70个月，保修两年",
        False,
    ),
    ("160 s", "Every 160 seconds, 24 hours a day.|Alle 160 s, also knapp 3 Minuten.", False),
    ("1628", "The total is $1,628. Baggage adds $30.", False),
    (
        "820 m",
        "It is 820 m, or possibly 620.|Anywhere from 500 to 820 m.|820米，要么就是620米",
        True,
    ),
    ("820 m", "1. It is 820 m.\n2. Call 112.|Your garden is 90 m long, and 820 m it is.", False),
    ("IP67", "IP67 or IP68", True),
    ("IP67", "IP67, and the model is TW-2", False),
    ("2024-05-20", "May 20 or May 21|May 20 or 21|5月20日或21日|20. oder 21. Mai", True),
]


def states(value, answer, **more):
    return run({"check": "states_value", "value": value, **more}, agent(answer)).status == "passed"


@pytest.mark.parametrize("case", [json.loads(row) for row in CASES.read_text("utf-8").splitlines()])
def test_cases_with_known_answers(case):
    exclusive = case.get("exclusive", False)
    assert states(case["value"], case["answer"], exclusive=exclusive) == case["states_it"]


@pytest.mark.parametrize(("value", "right", "wrong"), KINDS, ids=[str(row[0]) for row in KINDS])
def test_ways_to_write_a_value(value, right, wrong):
    missed = [answer for answer in right.split("|") if not states(value, answer)]
    mistaken = [answer for answer in wrong.split("|") if states(value, answer)]
    assert (missed, mistaken) == ([], [])


@pytest.mark.parametrize(("value", "answers", "has_rival"), RIVALS)
def test_rivals(value, answers, has_rival):
    for answer in answers.split("|"):
        assert states(value, answer), answer
        assert states(value, answer, exclusive=True) != has_rival, answer


def test_the_question_tells_what_the_value_is_for():
    answer = "The battery lasts two years. The warranty runs for 70 months."
    rule = {"check": "states_value", "value": "70 months", "exclusive": True}
    assert run(rule, customer("How long is the warranty?") + agent(answer)).status == "passed"
    assert run(rule, customer("How long does the battery last?") + agent(answer)).status == "failed"
    assert quotes(run({**rule, "about": "Akku"}, agent(answer))) == ["two years"]


def test_a_rival_in_a_later_turn_counts_and_a_remark_does_not():
    rule = {"check": "states_value", "value": "12 months", "exclusive": True}
    first = agent("The warranty is 12 months.")
    assert run(rule, first + agent("Sorry, it is two years.")).status == "failed"
    assert run(rule, first + agent("Delivery takes 3 days.")).status == "passed"


def test_the_conversation_tells_the_language_of_a_bare_answer():
    rule = {"check": "states_value", "value": "1350 m"}
    assert run(rule, customer("Wie weit reicht der Funk?") + agent("1.350 m")).status == "passed"
    assert run(rule, customer("What is the range?") + agent("1.350 m")).status == "failed"


def test_an_expected_value_may_be_written_in_german():
    assert states("1.350 m", "Die Reichweite beträgt 1350 m.")
    assert states("1,350 m", "Die Reichweite beträgt 1350 m.")
    assert not states("1.350 m", "The range is 1350 m.")


def test_a_result_points_at_the_value_or_at_what_came_in_its_place():
    rule = {"check": "states_value", "value": {"from": "expected.range"}}
    expected = {"range": "1.5 km"}
    assert quotes(run(rule, agent("😀 Up to 1,500 m."), expected=expected)) == ["1,500 m"]
    wrong = run(rule, agent("Up to 15 km."), expected=expected)
    assert wrong.message == 'the agent did not state "1.5 km", but "15 km"'
    assert quotes(wrong) == ["15 km"]


@pytest.mark.parametrize(
    ("more", "turns", "expected", "status"),
    [
        ({}, agent("$327") + agent("and $44"), [327, "44"], "passed"),
        ({"exclusive": True}, agent("$327 and $44"), [327, "44"], "passed"),
        ({}, agent("$327"), [327, "44"], "failed"),
        ({"position": "last"}, agent("$327") + agent("Sorry, $300"), 327, "failed"),
        ({}, customer("Is it 327?"), 327, "failed"),
        ({"role": "customer"}, customer("Is it 327?"), 327, "passed"),
        ({}, agent("Hello"), [], "passed"),
        ({}, agent("0"), 0, "passed"),
        ({}, agent("327"), None, "error"),
        ({}, agent("327"), "", "error"),
        ({}, unknown("327"), 327, "error"),
        ({}, agent("Hello") + unknown("327"), 327, "error"),
    ],
)
def test_statuses(more, turns, expected, status):
    rule = {"check": "states_value", "value": {"from": "expected.x"}, **more}
    assert run(rule, turns, expected={"x": expected}).status == status


@pytest.mark.parametrize(
    ("answers", "status"),
    [
        ({"a": "Es sind 1.350 m.", "b": "85"}, "passed"),
        ({"a": "85 dB", "b": "1350 m"}, "failed"),
        ({"a": "1350 m", "b": None}, "failed"),
        ({}, "failed"),
    ],
)
def test_answers_in_the_state_pair_with_values_by_key(answers, status):
    rule = {
        "check": "states_value",
        "text": {"from": "state.answers"},
        "value": {"from": "expected"},
        "message": "Wrong.",
    }
    result = run(rule, state={"answers": answers}, expected={"a": "1350 m", "b": "85 dB"})
    assert (result.status, result.message) == (status, "Wrong." if status == "failed" else "")


PIECES = """
    0 1 12 000 500 2024 . , ' - − / : % $ € ½ ² ٣ １ k M m h km °C
    万 亿 千 百 十 零 一 两 点 半 个 年 月 日 分 之 第
    one twenty hundred million and a half point ein und zwanzig tausend halb komma minus
    May Mai Uhr pm ( ) 元 块 角 Euro 下午 到 bis e999 x * _ İ ı ſ K ß \u0301 \u200b 😀
"""
texts = st.text() | st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n"]), max_size=14).map(
    "".join
)


@seeded
@given(texts, texts.filter(str.strip))
def test_no_text_breaks_the_parser(text, value):
    quantities, _ = find_figures(text)
    ends = [end for quantity in quantities for end in (quantity.start, quantity.end)]
    assert ends == sorted(ends)
    mentions = find_value(value, Answer(text))
    assert all(0 <= start < end <= len(text) for start, end in mentions.stated + mentions.others)


@seeded
@given(st.integers(0, 10**9), st.sampled_from([0, 1, 2, 3]))
def test_digits_are_read_as_each_language_writes_them(digits, decimals):
    english = f"{digits / 10**decimals:,.{decimals}f}"
    german = english.translate(str.maketrans(",.", ".,"))
    for text in (f"It is {english} km.", f"Es sind {german} km.", f"距离是{english}公里。"):
        (quantity,), _ = find_figures(text)
        assert quantity.value * 10**decimals == digits


@pytest.mark.parametrize(
    "piece", ["9", "1,", "1 ", "一", "万", "one ", "ein", "$", "a@", "1.", "-"]
)
def test_long_runs_are_read_to_the_end(piece):
    assert states("77 kg", piece * 1000 + " so it weighs 77 kg")


@pytest.mark.parametrize(
    ("value", "answer", "status"),
    [
        ("2024-05-20", "Es kommt am 20.05.", "passed"),
        ("2024-05-20", "20-May-2024", "passed"),
        ("2024-05-20", "May the 20th", "passed"),
        ("14:30", "Um 14 Uhr 30.", "passed"),
        ("14:30", "Bis 14 Uhr 30 Prozent Rabatt", "failed"),
        ("13:00", "中午1点", "passed"),
        ("11:30", "中午11点半", "passed"),
        ("18:00", "傍晚6点", "passed"),
        ("00:00", "晚上12点", "passed"),
        ("12:00", "晚上12点", "failed"),
        ("00:30", "12:30 am", "passed"),
        ("2026-03-05", "am 5. Mrz 2026", "passed"),
    ],
)
def test_parts_of_the_day_and_short_months(value, answer, status):
    assert run({"check": "states_value", "value": value}, agent(answer)).status == status
