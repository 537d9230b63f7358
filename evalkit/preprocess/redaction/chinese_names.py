"""Chinese names: by how people introduce and address each other, by surname and by jieba's tags."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from evalkit.preprocess.redaction.masks import BLANK
from evalkit.preprocess.redaction.people import HAN, TITLES, Mention, Who

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩邓冯曹彭曾肖萧田董潘袁蔡蒋余于杜叶程魏苏吕"
    "丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付傅方邹熊白孟秦邱侯江尹薛闫阎段雷龙黎史陶贺毛郝顾龚邵万覃武"
    "钱戴严莫孔向常汤康易乔赖文施洪辛柯庄温颜倪聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮纪梅童凌"
    "毕单季裴霍涂苗谷盛曲翁冉骆蓝路游靳管柴蒙鲍华喻祁蒲房滕屈饶牟艾穆卓古吉缪简车项连芦麦褚娄窦戚岑景"
    "党宫费卜冷晏席卫米柏宗瞿桂佟臧闵苟邬卞姬仇栾隋刁沙荣巫寇桑郎甄丛仲虞敖巩佘池苑迟邝匡鞠荆冀胥鄢邢"
    "葛齐伍牛樊洛"
)
_DOUBLE = "欧阳|司马|诸葛|皇甫|慕容|司徒|令狐|夏侯|尉迟|公孙"
"""Surnames that begin no everyday phrase, as 上官 does in 上官网."""
_SURNAME = rf"(?:{_DOUBLE}|上官|东方|[{_SURNAMES}])"
# Characters that follow a name in a sentence, and are hardly ever a part of one.
_AFTER_A_NAME = (
    "的了是在和与及或说给把被让吗呢吧啊呀哦您你我他她们这那就都也还请想要已没不有到去等个号"
)
_GIVEN = rf"(?:(?![{_AFTER_A_NAME}])[{HAN}])"
# The characters with which foreign names are written.
_SOUNDS = (
    "阿埃艾爱安昂奥澳巴芭拜班邦保堡鲍贝本比彼毕宾波玻伯勃博卜布查茨达戴黛丹当道德登邓迪狄蒂丁东杜敦顿多"
    "厄恩尔法凡范菲费芬丰冯佛夫弗福辅富盖甘冈戈哥格葛根贡古圭哈海罕汉豪荷赫黑亨洪胡华怀霍基吉季加贾杰捷"
    "金卡喀凯坎康考柯科克肯库夸奎昆拉腊莱赖兰朗劳勒雷蕾黎里理丽利莉列烈林琳隆卢鲁露路伦罗萝洛吕马玛迈麦"
    "曼芒梅门蒙孟米密敏缪摩莫默姆穆拿那纳娜乃奈南内尼妮涅宁纽努诺欧帕派潘庞培佩彭皮珀泼普浦奇齐恰乔切钦"
    "琴琼丘冉热瑞若萨塞赛桑瑟森沙莎珊尚舍申圣施诗什史士舒丝斯司松苏索塔泰坦汤唐特滕提汀廷图托陀瓦万旺威"
    "韦维薇魏温文翁沃乌伍西希锡悉席夏肖谢辛欣休修逊雅亚娅延扬耶叶伊依易因英尤约泽扎詹珍芝朱兹"
    "佐仑柏美杭秋强明山大汗破治历"
)
_FOREIGN = re.compile(f"[{_SOUNDS}]{{2,12}}")
_DOTTED = re.compile(r"[·•・‧]")
_DOTTED_NAME = re.compile(
    rf"[{_SOUNDS}]{{1,8}}{_GIVEN}?(?:[·•・‧](?:{_GIVEN}(?=[{_SOUNDS}]))?[{_SOUNDS}]{{1,8}}){{1,4}}"
)
_LATIN = r"[A-Z][a-zà-ÿ]{1,20}(?:[ .-]{1,2}[A-Za-zà-ÿ]{1,20}){0,3}"
_SPELLING = re.compile(rf" ?[(（]({_LATIN})[)）]")
_SPEAKER = re.compile(
    rf"(?:[{_SOUNDS}]{{2,8}}|{_LATIN})(?=所?说(?!明)|表示|认为|写道|指出|告诉|先生|女士|夫人|博士|教授)"
)
_FULL = re.compile(rf"{_SURNAME}{_GIVEN}{{1,2}}")
_TITLED = re.compile(rf"(?=({_SURNAME}{_GIVEN}{{0,2}}?)(?:{TITLES}))")
_FIELDS = "姓名|名字|真名|[他她]叫|[收寄]件人|收货人|联系人|持卡人|户名|乘客|名叫|应该是|落款|署名"
_ROLES = (
    "(?:乘[车机坐]|入住|就诊|投保|被保险?|受益|申请|收款|付款|取件|预[订约]|开户|签收)人"
    "|旅客|患者|[户机车业]主"
)
_RELATIONS = "邻居|孩子|儿子|女儿|老公|老婆|朋友|室友"
_CUES: list[tuple[Who, re.Pattern[str]]] = [
    (
        "speaker",
        re.compile(
            rf"我(?:的名字)?[叫是]|叫我|本人[,，]?|(?P<surname>我姓|免贵姓?|(?<![{HAN}])姓)"
        ),
    ),
    ("staff", re.compile(r"(?:客服|客户经理|专员|同事|工号\d{1,8})(?:代表)?,?")),
    ("other", re.compile(rf"(?:{_FIELDS}|{_ROLES}|{_RELATIONS})[是为叫: ]{{0,2}}")),
    ("other", re.compile(rf"(?<![{HAN}])(?=[{HAN}]{{2,3}}[ ,]?{BLANK}{{11}})")),  # before a phone
    ("listener", re.compile(rf"(?:^|(?<=[，。! ]))(?=[{HAN}]{{2,4}}[，,]?[您你]好)|尊敬的|亲爱的")),
]
_NICKNAME = re.compile(rf"[小老阿]{_GIVEN}")
_FREQUENT = _SURNAMES[:120]
_ONLY_SURNAMES = (
    "李王张刘陈杨赵吴徐孙朱郭郑梁宋邓冯曹彭肖董潘袁蔡蒋魏吕卢姚沈崔谭汪廖韦贾邹孟邱侯尹薛闫郝龚邵"
)
_FAMILIAR = re.compile(
    rf"(?P<own>我[是叫][^，。,!?]{{1,30}}的)(?P<name>[老小][{_FREQUENT}])(?![{HAN}])"
    rf"|(?<![一两几这那\d])(?P<other>[老小][{_ONLY_SURNAMES}])"
)
_OPENER = re.compile(r"(?:(?:好的?|嗯+|[你您]好|叫|是)[，, ]?)*")
# Words of customer service that jieba's dictionary holds for names.
_MISTAKEN = """
谢谢 宝贝 宝宝 多谢 感谢 麻烦 明白 高峰 申通 包邮 祝您 安卓 华为 马上 小米 顾客 顾问 陈述
张贴 拜托 维修 维修费 无线 卡顿 索尼 尼玛 马赛克 高素质 马虎 哈尼 付款 余额 蓝牙 麦克风 康乐
温馨 安全 密码
"""
_NO_NAMES = frozenset(_MISTAKEN.split())


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def simplified(text: str) -> str:
    """`text` in simplified characters, with every offset as it was."""

    def convert(run: re.Match[str]) -> str:
        converted = str(_simplifier().convert(run[0]))
        return converted if len(converted) == len(run[0]) else run[0]

    return text if text.isascii() else re.sub(f"[{HAN}]{{1,200}}", convert, text)


class _Words:
    """A text cut into words, with jieba's part of speech for each."""

    def __init__(self, text: str) -> None:
        import rjieba

        self.text = text
        self.at: dict[int, tuple[str, str]] = {}
        self.edges = {len(text)}
        for run in re.finditer(f"[{HAN}]{{1,200}}", text):
            position = run.start()
            for word, tag in rjieba.tag(run[0]):
                self.at[position] = word, tag
                self.edges |= {position, position := position + len(word)}

    def name_at(self, start: int) -> int | None:
        """Where a surname with a given name ends, unless it is an everyday word."""
        match = _FULL.match(self.text, start)
        for end in range(match.end(), start + 1, -1) if match else ():
            if end in self.edges and not _is_everyday(self.text[start:end]):
                first = self.at.get(start, ("", ""))[0]
                is_word = (
                    len(first) > 1 and _is_everyday(first) and not re.fullmatch(_DOUBLE, first)
                )
                return None if is_word else end
        return None


def _is_everyday(word: str) -> bool:
    import rjieba

    return word in _NO_NAMES or (rjieba.has_word(word) and rjieba.tag(word)[0][1][:2] != "nr")


def _is_listed(word: str) -> bool:
    """Whether the dictionary has this pair of characters. It tags many such words as names."""
    import rjieba

    return len(word) == 2 and rjieba.has_word(word)


def chinese_names(text: str, is_answer: bool = False) -> Iterator[Mention]:
    """The names in a simplified text. If `is_answer`, a name was just asked for."""
    if not re.search(f"[{HAN}]", text):
        return
    words = _Words(text)
    opener = _OPENER.match(text)
    name = _FULL.match(text, opener.end()) if is_answer and opener else None
    if name and name.end() in words.edges and not _is_everyday(name[0]):
        yield Mention(*name.span(), "speaker", sure=True)
    for who, cue in _CUES:
        for match in cue.finditer(text):
            start = match.end()
            if match.lastgroup and (name := re.compile(_SURNAME).match(text, start)):
                yield Mention(*name.span(), who, sure=True)
                again = text.find(name[0], name.end(), name.end() + 4)  # 姓郑，郑海涛
                if again > 0 and (end := words.name_at(again)):
                    yield Mention(again, end, who, sure=True)
            elif name := _TITLED.match(text, start):
                yield Mention(*name.span(1), who, sure=True)
            elif end := words.name_at(start):
                yield Mention(start, end, who, sure=True)
            elif name := _NICKNAME.match(text, start):
                is_own = who in ("speaker", "staff")
                if name[0][1] in _FREQUENT or (is_own and not _is_everyday(name[0])):
                    yield Mention(*name.span(), who)
    for match in _TITLED.finditer(text):
        first = words.at.get(match.start(), ("", ""))[0]
        if first and not (1 < len(first) <= len(match[1]) and _is_everyday(first)):
            yield Mention(*match.span(1), "other", sure=True)
    yield from _familiar(words)
    found = [*_tagged(words), *_foreign(words), *_speakers(words)]
    yield from found
    spellings = (_SPELLING.match(text, name.end) for name in found)
    yield from (Mention(*name.span(1), "other") for name in spellings if name)


def _familiar(words: _Words) -> Iterator[Mention]:
    """A surname after 老 or 小, as neighbours and colleagues say it: 我是三楼的老周."""
    for match in _FAMILIAR.finditer(words.text):
        if match["own"]:
            yield Mention(*match.span("name"), "speaker")
        elif {*match.span()} <= words.edges and not words.name_at(match.start() + 1):
            yield Mention(*match.span(), "other")


def _speakers(words: _Words) -> Iterator[Mention]:
    """A foreign name is known by what its bearer does: 帕克说, Tarlo表示."""
    for name in _SPEAKER.finditer(words.text):
        if name[0].isascii() or (name.start() in words.edges and name[0] not in _NO_NAMES):
            yield Mention(*name.span(), "other")


def _tagged(words: _Words) -> Iterator[Mention]:
    for start, (word, tag) in words.at.items():
        # A foreign name in the dictionary may have one character that spells no other: 希区柯克.
        if tag.startswith("nr") and len(word) > 2 and word not in _NO_NAMES:
            others = sum(char not in _SOUNDS for char in word)
            if others + (_is_everyday(word[:2]) or _is_everyday(word[-2:])) < 2:
                yield Mention(start, start + len(word), "other")
        is_surname = re.fullmatch(_SURNAME, word)
        if (tag.startswith("nr") or (is_surname and len(word) > 1)) and word not in _NO_NAMES:
            surnames = _ONLY_SURNAMES if _is_listed(word) else _FREQUENT
            if word[0] not in surnames and not (is_surname and len(word) > 1):
                continue
            end = words.name_at(start)
            if end and end >= start + len(word) and not _TITLED.match(words.text, start):
                yield Mention(start, end, "other")


def _foreign(words: _Words) -> Iterator[Mention]:
    """Runs of the characters that spell sounds, unless they are a place or another word."""
    text = words.text
    for run in _FOREIGN.finditer(text):
        start, end = run.span()
        # A word that only begins or ends with such a character is not a part of the name.
        while start < end and start not in words.edges:
            start += 1
        last = max((at for at in range(start, end) if at in words.at), default=start)
        word = words.at.get(last, ("", ""))[0]
        if last + len(word) > end and _is_everyday(word):
            end = last
        parts = [words.at[at] for at in range(start, end) if at in words.at]
        dotted = _DOTTED.match(text, end) or (start and _DOTTED.match(text, start - 1))
        is_tagged = any(tag.startswith("nr") for _, tag in parts)
        is_word = any(len(word) > 1 and _is_everyday(word) for word, _ in parts)
        is_name = dotted or (not is_word and (is_tagged or end - start > 2))
        if is_name and len(set(text[start:end])) > 1 and text[start:end] not in _NO_NAMES:
            yield Mention(start, end, "other")
    for name in _DOTTED_NAME.finditer(text):
        yield Mention(*name.span(), "other")
