"""The words that carry a text's topic: what segments, summaries and retrieval compare."""

import re

from evalkit.text.folding import MARKS, UNSPACED, fold

HAN = re.compile(f"[{UNSPACED}]")

# A word's first five letters are a crude stem that serves English and German alike.
_STEMS = re.compile(rf"([^\W_{UNSPACED}]{{3,5}})[^\W_{UNSPACED}]*")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else 32 for code in range(256)).lower()
_ACCENTS = re.compile(f"[{MARKS}]")
# Chinese has no spaces, and most of its words are two characters long.
_PAIRS = re.compile(f"(?=([{UNSPACED}]{{2}}))")
_PARTICLES = re.compile("[的了吗呢吧啊呀哦哈嗯我你您他她们是很都也就还和请这那]")

_FILLER = """
about after again all already also and any are because been before but can could dear did does
doesn didn don for from get got had has have hello help her here him his how into isn its just know
let like may more much need not now okay one only other our out please she should some sorry still
sure than thank that the their them then there these they this those too very want was well were
what when where which who why will with won would yes you your yours
aber alle alles als also auch auf aus bei beim bin bis bitte dank danke dann das dass dem den denn
der des dich die diese dir doch ein eine einem einen einer fur ganz gern gerne gut guten hab habe
haben hallo hat hatte hier ich ihnen ihr ihre ihrem ihren ihrer ist jetzt kann kein keine konnen
mal man mehr mein meine mich mir mit mochte nach nein nicht noch nur oder schon sehr sein sich sie
sind tag uber und uns unser vielen vom von vor war was wenn werde wie wir wird wurde zum zur
谢谢 感谢 抱歉 不好 什么 怎么 可以 没有 一下 一个 已经 现在 问题 为什
"""
_STOP = frozenset(word[:5] for word in _FILLER.split())


def terms(text: str) -> set[str]:
    """The stems and Chinese character pairs of `text`, without filler words."""
    plain = text if text.isascii() else _ACCENTS.sub("", fold(text).text)
    if plain.isascii():  # the same result as below, in a third of the time
        words = plain.encode().translate(_ASCII_WORDS).decode().split()
        return {word[:5] for word in words if len(word) > 2} - _STOP
    found = set(_STEMS.findall(plain))
    if HAN.search(plain):
        found.update(_PAIRS.findall(_PARTICLES.sub(" ", plain)))
    return found - _STOP


def overlap(first: set[str], second: set[str]) -> float:
    """The cosine of two sets of terms, from 0 to 1."""
    shared = len(first & second)
    return float(shared / (len(first) * len(second)) ** 0.5) if shared else 0.0
