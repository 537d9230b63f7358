"""The sentences in which the local and the trained judge give their reasons."""

from evalkit.options import Language

_REASONS: dict[str, tuple[str, str, str]] = {
    "like_good": (
        "Turn {turn} resembles the good example “{example}”",
        "Beitrag {turn} ähnelt dem guten Beispiel „{example}“",
        "第 {turn} 轮与正面示例“{example}”相似。",
    ),
    "like_bad": (
        "Turn {turn} resembles the bad example “{example}”",
        "Beitrag {turn} ähnelt dem schlechten Beispiel „{example}“",
        "第 {turn} 轮与负面示例“{example}”相似。",
    ),
    "like_neutral": (
        "Nothing stands out: turn {turn} resembles the neutral example “{example}”",
        "Nichts sticht hervor: Beitrag {turn} ähnelt dem neutralen Beispiel „{example}“",
        "没有突出之处：第 {turn} 轮与中性示例“{example}”相似。",
    ),
    "nothing_like": (
        "No sentence clearly resembles an example. The quote came closest.",
        "Kein Satz ähnelt deutlich einem Beispiel. Das Zitat kam am nächsten.",
        "没有句子与示例明显相似，所引句子最为接近。",
    ),
    "nothing_said": (
        "Nothing was said that could be weighed.",
        "Es wurde nichts gesagt, was sich bewerten ließe.",
        "没有可供评估的发言。",
    ),
    "moved": (
        "The usual score is {usual:.1f}; the quotes move it by {moves}, and all else by {rest}.",
        "Üblich ist {usual:.1f}; die Zitate ändern das um {moves}, alles Übrige um {rest}.",
        "以通常的 {usual:.1f} 分为起点，所引句子使分数变动 {moves}，其余因素变动 {rest}。",
    ),
}


def reason(name: str, language: Language, **values: object) -> str:
    return _REASONS[name][("en", "de", "zh").index(language)].format(**values)
