"""Units, and how they are written in English, German and Chinese."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from evalkit.text.folding import UNSPACED


class Unit(NamedTuple):
    """Units of one kind convert into each other by their sizes."""

    kind: str
    size: Fraction

    @property
    def dimension(self) -> str:
        """What it measures. Months and working days are time too, though they do not convert."""
        return "time" if self.kind in _SECONDS else self.kind

    @property
    def rough_size(self) -> Fraction:
        """Its size among all units of its dimension."""
        return self.size * _SECONDS.get(self.kind, 1)


_SECONDS = {"workdays": 86_400, "months": 2_629_800}

# A row is a kind, a size and its spellings. `_` is a space, and `+` stands for the usual endings.
# A spelling in several rows, such as "pounds", can mean each. Months and days do not convert.
_TABLE = """
length 1/1000 mm millimet(er|re)+ 毫米
length 1/100 cm centimet(er|re)+ zentimeter+ 厘米 公分
length 1 m met(er|re)+ 米 公尺
length 1000 km kilomet(er|re)+ 公里 千米
length 0.0254 inch+ zoll 英寸 寸
length 0.3048 ft foot feet fuß 英尺
length 1609.344 mi mile+ meile+ 英里
area 1 m² m2 qm sqm square_met(er|re)+ quadratmeter+ 平方米 平米
speed 1 km/h kmh kph stundenkilometer+ 公里/小时 公里每小时
speed 1.609344 mph
speed 3.6 m/s 米/秒
mass 1/1000 mg milligram+ milligramm 毫克
mass 1 g gram+ gramm 克
mass 1000 kg kilo+ kilogram+ kilogramm 公斤 千克
mass 500 斤 pfund
mass 1000000 tonne+ 吨
mass 453.59237 lb lbs pound+ 磅
mass 28.349523125 oz ounce+ 盎司
volume 1/1000 ml millilit(er|re)+ 毫升
volume 1 l L lit(er|re)+ 升
time 1/1000 ms millisecond+ millisekunde+ 毫秒
time 1 s sec secs sek second+ sekunde+ sekündig+ 秒 秒钟
time 15 viertelminute+
time 45 dreiviertelminute+
time 60 min mins minute+ minütig+ 分钟 分鐘
time 900 quarter_of_an_hour quarters_of_an_hour viertelstunde+ 刻钟
time 2700 dreiviertelstunde
time 3600 h hr hrs std hour+ stunde+ stündig+ 小时 个小时 个钟头 小時
time 86400 d day+ tg tag+ tägig+ kalendertag+ 天 日 个自然日 个日历日
time 604800 wk wks week+ woche+ wöchig+ kalenderwoche+ 周 星期 个星期 礼拜 个礼拜 週
time 1209600 fortnight+
workdays 1 (business|working|work)_day+ workday+ werktag+ arbeitstag+ 个工作日 工作日
workdays 1 banking_day+ bankarbeitstag+ geschäftstag+ 个工作天
months 1 mo mos mth mths mon month+ monat+ monatig+ kalendermonat+ 个月 個月 个自然月
months 12 yr yrs year+ jahr+ jährig+ kalenderjahr+ 年 周年
celsius 1 °c °_c ºc ℃ C celsius (degree|degrees|grad)_(celsius|c) 摄氏度 degree+ grad ° 度
fahrenheit 1 °f °_f ℉ F fahrenheit (degree|degrees|grad)_(fahrenheit|f) 华氏度 degree+ °
percent 1 % pct percent per_cent prozent prozentig+
discount 1 折
loudness 1 db dba db(a) decibel+ dezibel 分贝
voltage 1/1000 mv millivolt+ 毫伏
voltage 1 V v vdc vac volt+ 伏 伏特
voltage 1000 kv kilovolt+ 千伏
current 1/1000 ma milliamp+ milliampere+ 毫安
current 1 A amp+ ampere+ 安 安培
charge 1/1000 mah milliamperestunde+ 毫安时 毫安
charge 1 Ah amperestunde+ 安时
power 1 W w watt+ 瓦
power 1000 kw kilowatt+ 千瓦
energy 1 wh wattstunde+ 瓦时
energy 1000 kwh kilowattstunde+ kilowatt_hour+ 千瓦时
frequency 1 hz hertz 赫兹
frequency 1000 khz kilohertz 千赫
frequency 1000000 mhz megahertz 兆赫 兆赫兹
frequency 1000000000 ghz gigahertz 吉赫
pressure 1 bar
pressure 1/1000 mbar hpa
data 1 kb kilobyte+
data 1000 mb megabyte+ 兆
data 1000000 gb G 个g gigabyte+
data 1000000000 tb terabyte+
bitrate 1 mbps mbit mbit/s
bitrate 1000 gbps gbit gbit/s
USD 1 $ us$ usd dollar+ us_dollar+ buck+ 美元 美金
USD 1/100 ¢ cent+ 美分
CAD 1 $ c$ ca$ cad dollar+ canadian_dollar+ 加元
AUD 1 $ a$ au$ aud dollar+ australian_dollar+ 澳元
HKD 1 $ hk$ hkd dollar+ 港元 港币
EUR 1 € eur euro+ 欧元
EUR 1/100 ct cent+ 欧分
GBP 1 £ gbp pound+ 英镑
CNY 1 ¥ ￥ cny rmb yuan 元 块 块钱 圆 人民币 元人民币
JPY 1 ¥ ￥ jpy yen 日元
CHF 1 chf franc+ franken 瑞士法郎
"""
_ENDINGS = ("", "s", "es", "e", "n", "en", "er", "em")

CURRENCY_SIGN = (
    r"(?:US ?\$|[$€£¥￥]|人民币"
    r"|(?<![a-z])(?:(?:CA?|AU?|HK)\$|USD|EUR|GBP|CNY|RMB|JPY|CHF|CAD|AUD|HKD))"
)
"""For a pattern: what may stand before an amount."""


def _spellings(entry: str) -> Iterator[str]:
    choice = re.fullmatch(r"(.*)\((.*\|.*?)\)(.*)", entry)
    if choice:
        for option in choice[2].split("|"):
            yield from _spellings(choice[1] + option + choice[3])
    else:
        for ending in _ENDINGS if entry.endswith("+") else [""]:
            yield entry.rstrip("+").replace("_", " ") + ending


def _read_table() -> dict[str, tuple[Unit, ...]]:
    units: dict[str, tuple[Unit, ...]] = {}
    for kind, size, *entries in map(str.split, _TABLE.strip().splitlines()):
        unit = Unit(kind, Fraction(size))
        for spelling in (spelling for entry in entries for spelling in _spellings(entry)):
            for form in {
                spelling,
                spelling.replace("ä", "ae").replace("ü", "ue").replace("ö", "oe"),
            }:
                units[form] = (*units.get(form, ()), unit)
    return units


_UNITS = _read_table()
_LONGEST = max(map(len, _UNITS))
_VOLTS_AND_AMPS = re.compile(r"V[0-9.]+m?A(?![A-Za-z0-9])")
# 分 is also a point or a cent, and a minute only in 2分40秒 or 两分半.
_MINUTES = re.compile(r"分(?= ?(?:[0-9零一二两三四五六七八九十]{1,3} ?秒|半))")
_WORD_END = re.compile(rf"(?<=[{UNSPACED}°%$€£¥￥¢℃℉)])|(?<=\w)(?![^\W\d_{UNSPACED}])")


def unit_at(text: str, start: int) -> tuple[tuple[Unit, ...], int] | None:
    """What the longest unit at `start` can mean, and its end. Case counts in a single letter."""
    if _MINUTES.match(text, start):
        return _UNITS["分钟"], start + 1
    window = text[start : start + _LONGEST + 1].replace("-", " ")
    for boundary in reversed(list(_WORD_END.finditer(window))):
        written = window[: boundary.end()]
        units = _UNITS.get(written) or (_UNITS.get(written.lower()) if len(written) > 1 else None)
        # The 2 of "5 A2" makes a code, but "1h30" is a time and "5V2A" a charger.
        is_code = written.isupper() and window[len(written) :][:1].isdigit()
        if units and (not is_code or _VOLTS_AND_AMPS.match(window)):
            return units, start + len(written)
    return None
