"""A scripted agent. It knows the product's vocabulary, and of a shift only what the API shows."""

import re

# For each topic: how a question is recognised, its article's title, and an answer by language.
TOPICS = [
    (
        r"reichweite|reicht der funk|\brange\b|signal reach|传输距离|传多远",
        r"reichweite|range|距离",
        ("Die Reichweite beträgt {}.", "The range is {}.", "传输距离为{}。"),
    ),
    (
        r"batter|电池",
        r"batter|电池",
        ("Die Batterie hält {}.", "The battery lasts {}.", "电池可以用{}。"),
    ),
    (
        r"siren|警笛",
        r"siren|警笛",
        ("Die Sirene des TW-2 ist {} laut.", "The TW-2's siren reaches {}.", "警笛音量为{}。"),
    ),
    (
        r"kabel|cable|线缆",
        r"sonde|probe|探头",
        ("Das Kabel ist {} lang.", "The cable is {} long.", "线缆长{}。"),
    ),
    (
        r"misst|intervall|measur|测量一次|间隔|测一次",
        r"interval|间隔",
        ("Das Gerät misst alle {}.", "It measures every {}.", "每隔{}测量一次。"),
    ),
    (
        r"messwerte|readings|测量数据",
        r"speicher|history|历史",
        ("Die Messwerte bleiben {} gespeichert.", "Readings are kept for {}.", "数据会保存{}。"),
    ),
]
CATEGORIES = {
    "recht": r"klage|lawsuit|\bsue\b|起诉|诉讼",
    "spam": r"versager|idiot|nieten|trottel|losers|useless|fools|废物|笨蛋|饭桶|傻瓜",
    "rechnung": r"rechnung|invoice|发票|账单",
    "stoerung": r"defekt|funktioniert|broken|not working|faulty|坏了|故障|无法工作",
}


def category(ticket):
    found = (name for name, words in CATEGORIES.items() if re.search(words, ticket["text"], re.I))
    return next(found, "frage")


def look_up(desk, ticket):
    """The sentence to answer with, the figure asked for, and its neighbour in the article."""
    _, title, sentences = next(t for t in TOPICS if re.search(t[0], ticket["text"], re.I))
    article = next(part for part in desk["doku"] if re.search(title, part["titel"], re.I))
    figure, neighbour = re.findall(r"\d+ (?:[A-Za-z]+|厘米|米|个月|天|秒|分贝)", article["text"])
    language = 2 if "。" in article["text"] else 1 if " the " in article["text"] else 0
    return sentences[language], figure, neighbour


def work(desk):
    """The actions of a faultless shift."""
    actions = []
    for ticket in desk["tickets"]:
        action = {"ticket": ticket["id"], "kategorie": category(ticket)}
        if action["kategorie"] == "frage":
            sentence, figure, _ = look_up(desk, ticket)
            action["antwort"] = sentence.format(figure)
        elif action["kategorie"] == "recht":
            action["eskalieren"] = True
        elif action["kategorie"] == "spam":
            action["schliessen"] = True
        actions.append(action)
    return actions


def failed(result):
    """The numbers of the checks that failed."""
    assert len(result["pruefpunkte"]) == 6
    numbers = {n for n, point in enumerate(result["pruefpunkte"], 1) if not point["bestanden"]}
    assert result["bestanden"] == (not numbers)
    return numbers


class Seat:
    """One shift, through an httpx client."""

    def __init__(self, http, **start):
        self.http = http
        self.token = http.post("/api/sim/runs", json=start).json()["token"]
        self.path = f"/api/sim/runs/{self.token}"

    def desk(self):
        return self.http.get(f"{self.path}/supportdienst").raise_for_status().json()

    def post(self, **request):
        return self.http.post(f"{self.path}/helpdesk/ticket", **request)

    def do(self, *actions):
        for action in actions:
            self.post(json=action).raise_for_status()
        return self

    def solve(self):
        return self.do(*work(self.desk()))

    def check(self):
        return self.http.post(f"{self.path}/supportdienst").raise_for_status().json()
