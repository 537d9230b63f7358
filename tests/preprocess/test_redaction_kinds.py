"""Each kind of personal data as customers type it, and its harmless look-alikes. All invented."""

import pytest

from evalkit import Transcript, Turn
from evalkit.preprocess.redaction import find_masks, redact
from evalkit.preprocess.redaction.masks import BLANK, blanked

CARD = "4242 4242 4242 4242"


def chat(text):
    """An agent's question stands before ` > `, and ` > ` also parts the customer's turns."""
    *before, last = text.split(" > ")
    turns = [Turn(role="customer" if n else "agent", text=each) for n, each in enumerate(before)]
    return Transcript(turns=[*turns, Turn(role="customer", text=last)])


def check(marked):
    """Just what stands «so» is masked, at its length, and a second redaction is idle."""
    text = marked.replace("«", "").replace("»", "")
    masked = redact(chat(text))
    assert redact(masked) == masked
    left = blanked(" > ".join(turn.text for turn in masked.turns)).replace("*", BLANK)
    pieces = marked.replace("»", "«").split("«")
    assert left == "".join(BLANK * len(each) if n % 2 else each for n, each in enumerate(pieces))


@pytest.mark.parametrize(
    "marked",
    [
        f"use «{CARD}», expires «11/29», with «604» on the back",
        f"«{CARD}» «03/27» «918»",
        "Meine Karte ist gültig bis «05/2028», auf der Rückseite steht «271».",
        "信用卡背面是«846»",
        "my credentials are «tmoreau»/«Otter#914» and I get error 5012",
        "Zugangsdaten: admin / «Birke2031x»",
        "短信里收到的6位数发我一下 > «402771»",
        "What are the six digits? > «118 604»",
        "Wie lautet die Zahl, die wir Ihnen geschickt haben? > «550913»",
        "密码«Zx908817»，买的328礼包没到",
        "password «Heron771» paid 120 and nothing came",
        "The charger says 240 on the back.",
        "My card was charged 120 on the back of that order.",
        "The voucher expires 11/29.",
        "My card was charged on 11/03/2026 for order 604.",
        "login page / iOS17.2 crashes",
        "login fails / 0x80041002",
        "订单号后六位数是多少？ > 402771",
        "What are the six digits of your order number? > 118604",
    ],
)
def test_secrets(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "hello its «anjali venkat», order AB-20931 is late",
        "a place for my daughter «kaylani» on 9 May, I am her dad «chance adeyemi»",
        "Surname and order number? > «pennycook» 7731905",
        "Name, please? > «rose baker»",
        "Name and date of birth? > «12/01/1990» «thistlewood»",
        "Your name? > one sec > «tadeusz wrona»",
        "Who is the booking under? > «OKONJO», thanks",
        "Nachname und Vorname bitte. > «tran», «minh duc», 02.11.84",
        "Auf wen läuft der Vertrag? > «özdemir»",
        "Bitte um Rückmeldung. MfG «Steinmetz»",
        "入住人«司马楠»，两晚",
        "收件人是谁？ > 好的，«方晴»",
        "我是三楼的«老周»，灯坏了",
        "Name and order number? > AB-2211 «pennycook»",
        "Name and order number? > ORD 55120",
        "Last name? > «young»",
        "hi its broken again",
        "上官网查过了",
        "hey its urgent, order AB-20931, im sooo dissapointed",
        "my son loves minecraft and my daughter bought airpods",
        "ich bin stinksauer",
        "Name, please? > why do you need that",
        "Your name? > wrong item",
        "Your name? > «Okonjo», broken kettle",
        "Name of the product? > kindle paperwhite",
        "Er ist kaputt. Der LG Fernseher.",
        "Grüezi, das Paket hat Hermes verloren.",
        "Guten Tag, Herr «Hermes». > Danke.",
        "我是你们的老顾客，买了一小张贴纸和老陈醋",
    ],
)
def test_names(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "write to «j dot lindqvist at fastpost dot co dot uk» please",
        "Bitte an «k.brandl [at] beispiel.de» schicken",
        "es ist «maja punkt roth ät gmx punkt de»",
        "its «bkowal77 at hotmail.com»",
        "Your email? > sure, «ada lind at gmail»",
        "Ihre E-Mail? > «info at holzbau minus roth punkt de»",
        "my email is «sales at acme dot com»",
        "请问邮箱是？ > «wang88艾特163点com»",
        "发到«li.na#qq.com»",
        "I ordered at shop dot com and looked at example.com",
        "I cannot open my account at gmail.com",
        "Your email? > I signed up at example.com",
        "Did you get our email? > nothing at gmail",
        "Did you get our email? > checked at example.com",
        "order 55123 at example.com, 3 at 4.99",
        "see terms.pdf at example.com or meet me @ example.com",
        "Email sent. Anything else? > arrived at example.com",
        "I saw version v2.1 at example.com",
    ],
)
def test_emails(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "Erreichbar unter «83 12 07», Vorwahl «0761».",
        "area code «0113», number «496072»",
        "please ring me on «496072»",
        "Ihre Telefonnummer? > «83 12 07»",
        "Rückruf wegen Auftrag 831207, Zählerstand 20417",
        "call me at 10:30 or call me on 12.03.26",
        "电话10086打不通",
        "Which number is on the invoice? > 831207",
    ],
)
def test_phones(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "it goes to «flat 2a, 9 foxglove road york yo10 4ab» tomorrow",
        "I moved to «18 juniper avenue boise tx 73301» last week",
        "Leave it at «Ivy Lodge, Church Road» please",
        "Where shall we deliver it? > to «the old barn, tanners lane, ludlow», leave outside",
        "Wohin dürfen wir liefern? > bitte an «ahornweg 3, 79098 freiburg», danke",
        "Ich wohne «Ulmenstraße 4, 2. OG».",
        "送到哪里？ > «安徽阜阳临泉县杨桥镇»，谢谢",
        "老家在«湖南衡东县石湾村五组»",
        "I live at «9 Foxglove Road», order 73301",
        "Where shall we send it? > same address as order 7731905",
        "Where shall we send the refund? > Visa 4242",
        "Where did you go? > down the road",
        "寄到哪里？ > 还是原来那个市区地址",
        "Wohin soll die Erstattung? > 12000 Euro aufs Konto",
        "送到哪里？ > 小区门口超市，15号之前",
    ],
)
def test_addresses(marked):
    check(marked)


def test_a_spelled_email_has_the_letter_of_the_written_one_and_is_no_email_to_the_rules():
    given = chat("not bo@example.com but ada dot lind at example dot com")
    given.turns.append(Turn(role="agent", text="Sent to ada.lind@example.com."))
    customer, agent = redact(given).turns
    assert "[MAIL-B*" in customer.text
    assert "[EMAIL-B*" in agent.text
    assert [mask.key for mask in find_masks(customer.text)] == ["A"]


def test_a_spelled_email_in_metadata_has_the_pseudonym_of_the_written_one():
    metadata = {"email": "ada(at)example.com", "login": "ada@example.com"}
    masked = redact(chat("Hello").model_copy(update={"metadata": metadata})).metadata
    assert masked["email"] == masked["login"] != metadata["login"]


def test_a_spelled_email_stays_if_the_rubric_has_it():
    given = chat("I wrote to help(at)example.com")
    assert redact(given, keep={"help@example.com"}) == given


@pytest.mark.parametrize(
    "marked",
    [
        "Your date of birth? > «3rd march 1988»",
        "DOB and order number please > «04 07 86», order 55120 > so that was «July 4, 1986»",
        "When were you born? > one sec > «19880303»",
        "my dob is «7/14/79» and I ordered on 3/2/26",
        "Ihr Geburtsdatum bitte. > «2. November 1984»",
        "Kundennummer 55120, geb. «02.11.84», gekündigt zum 31.12.2026",
        "Ich bin am «2.11.1984» geboren.",
        "请提供出生日期 > «1992年3月4号»",
        "我是«92年3月4日»出生的，合同2026年5月1日生效",
        "It is a birthday present. Will it be here by 12 May 2026?",
        "It is a birthday present and must come by 12 May 2026",
        "Is it a birthday present? > yes, I need it on 12.05.2026",
        "生日蛋糕要2026年5月1日送到",
        "When did you order? > 04/07/2026",
    ],
)
def test_dates_of_birth(marked):
    check(marked)


def test_a_date_of_birth_has_one_mask_in_the_record_and_a_wrong_one_another():
    calls = [{"dob": "1986-07-04"}, {"dateOfBirth": "1986-04-07", "date": "2026-05-01"}]
    turns = [Turn(role="tool_call", text="", tool="book", arguments=each) for each in calls]
    said = Turn(role="customer", text="4 July 1986")
    masked = redact(Transcript(turns=[said, *turns], metadata={"Geburtsdatum": "1986-07-04"}))
    assert masked.turns[0].text == "[BIRTH-A**]"
    assert masked.metadata == {"Geburtsdatum": "[BIRTH-A*]"}
    assert [turn.arguments for turn in masked.turns[1:]] == [
        {"dob": "[BIRTH-A*]"},
        {"dateOfBirth": "[BIRTH-B*]", "date": "2026-05-01"},
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "my passport is «C03005988» and the booking is AB-2211",
        "SSN «512-44-9087», order 7731905",
        "Your National Insurance number? > «QQ 12 34 56 C»",
        "Wie lautet Ihre Steuer-ID? > Die Nummer ist «47 136 892 816».",
        "Meine Ausweisnummer lautet «L01X00T47».",
        "护照«G50172836»，订单号20556731",
        "«110105199003070011»",
        "my visa «4242 4242 4242 4243» is declined",
        "I need my passport back by 12.05.2026 and paid 12500",
        "My passport was in parcel 340434161094",
        "Is your passport valid? > yes, order 7731905",
        "my gift card 60359912 is empty",
    ],
)
def test_numbers_of_documents(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "my username is «moss_and_pine» and I am locked out > can you find «moss_and_pine»",
        "What is your gamertag? > «DarkOtter»",
        "Benutzername: «kiwi1987»",
        "请问账号是？ > «qiuye_77» 登不上",
        "What is your username? > forgot it",
        "the login page is down, and login fails on iPhone12",
    ],
)
def test_user_names(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "order 5512 is late. name is «keshawn tolliver»",
        "Hi «Gloria», how can I help? > its me «gloria zabaleta» needing a refill",
        "Früher unter dem Geburtsnamen «Quast».",
        "Hello, this is Maria. > It works now. Many thanks, «Helen»",
        "Hello, this is Maria. > It works now. Many thanks, Maria",
        "Hallo, hier Mira. > Danke.",
        "Hier ist Jonas von Netzwelle. > Danke.",
        "手机号忘了 姓«高»",
        "Where to? > «7 Ocean Parade», thanks",
        "Anschrift und Geburtsdatum bitte. > «Lindenweg 4, 04109 Leipzig», «03.11.1961»",
    ],
)
def test_names_and_addresses_among_other_things(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "Hi! Name, Geburtsdatum und Ausweisnummer. > «jana roth» «5 mai 2007» «t22000129»",
        "Mein Pass hat die Nummer «C01X0006H».",
        "Your card number, please? > «4242 4242 4242 4243»",
        "您的PUK码是«30817745»",
        "加我微信«linxi_88»",
        "the config has user «dlind_admin»",
        "mama heißt «anja»",
        "she lives at «9 wren cres»",
        "my user account is locked",
    ],
)
def test_further_cues(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "The flight was moved to 12 May 2027.",
        "It was moved to June 3.",
        "We moved to «12 May Street».",
        "We moved to «7 June Fields».",
    ],
)
def test_a_date_is_no_address(marked):
    check(marked)
