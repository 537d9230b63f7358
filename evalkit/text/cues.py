"""What customers and agents say about people, closing and being done, in three languages."""

import re


def wording(verbose: str) -> re.Pattern[str]:
    """A pattern in any case, in which `~` is a space and `…` a few words of the same clause."""
    spelled = verbose.replace("~", r"\s").replace("…", r"[^.,;!?，。；！？]{0,35}?")
    return re.compile(spelled.replace("'", "['’]"), re.VERBOSE | re.IGNORECASE)


_PERSON = r"""(?:human|person|people|someone|somebody|operator|advis[eo]r|agent|rep|representative
    |manager|supervisor|employee|staff|colleague|boss)s?\b"""
_MENSCH = r"""\w*(?:mensch(?:en)?|person|mitarbeiter(?:in)?|berater(?:in)?|vorgesetzten?|chef(?:in)?
    |leiter(?:in)?|leitung|kolleg(?:e|en|in)|agent(?:en)?|ansprechpartner|bearbeiter(?:in)?)\b"""

ASKS_FOR_PERSON = wording(
    rf"""(?<!not\sto\s)(?<!n't\swant\sto\s)(?<!no\sneed\sto\s)
        \b(?:speak|talk|chat)~(?:to|with)~(?:\w+~){{0,4}}?{_PERSON}
    | \b(?:connect|transfer|switch|pass|hand|escalate)~me~(?:\w+~)?(?:to|with)~
        (?:\w+~){{0,2}}{_PERSON}
    | \b(?:(?:get|give|find)~me|(?<!n't\s)(?<!not\s)(?:want|need|like|demand)|said|is~there
        |(?:can|could)~i~(?:get|have)|to|can|put)
        ~(?:an?|your|the)~(?:(?:real|live|actual)~{_PERSON}|human\b|(?<=your\s)(?:manager
        |supervisor))
    | \b(?:want|need|get~me)~an?~(?:person|manager|supervisor|operator|advis[eo]r|agent)\b(?!~to\b)
    | \b(?:someone|somebody|anyone|jemand\w*)…(?:flesh~and~blood|fleisch~und~blut)
    | (?:n't|not)~want~to~(?:talk|speak|chat)~(?:to|with)~an?~(?:\w*bot|machine|computer)\b
    | \b(?:will|möchte)~nicht~mit~(?:einer|einem)~(?:maschine|\w*bot|roboter|computer)\b
    | 不[想要][和跟]机器人
    | \bput~me~through | \btransfer~me\b(?!~(?:the|my|back|to~the~\w+~plan))
    | (?:^|[.,!?]~)(?:an?~)?(?:(?:real|live|living|actual)~{_PERSON}|human(?:~being|~agent)?
        |operator|representative|advis[eo]r|agent)(?:,?~(?:please|now|pls))?\s*(?:[.!?]|$)
    | \b(?:mit|zu)~(?:einem|einer|ihrem|ihrer|dem|der)~(?:\w+~)?{_MENSCH}…
        (?:sprechen|reden|verbinden|verbunden|schreiben|chatten)\b
    | \b(?:will|möchte|muss)…mit~jemande[mn]…(?:sprechen|reden) | \b(?:einen|ein)~echte[rn]~mensch
    | \b(?:einen|eine|ihren|ihre|den|die)~(?:\w+~)?{_MENSCH}~(?:sprechen|ans~telefon)
    | \b(?:will|möchte|brauche|geben~sie~mir|gib~mir|holen~sie)~(?:(?:jetzt|bitte|sofort|endlich
        |mal)~)*
        (?:einen|eine|ihren|ihre|den)~(?:\w+~)?{_MENSCH}
    | \b(?:verbinden~sie|verbinde|stellen~sie)~mich…(?:mit|durch|weiter|zu)\b
    | (?:^|[.,!?]~)(?:bitte~)?(?:sofort~)?(?:einen~|ein~|ihren~)?(?:echte[rn]?~)?
        (?:mensch(?:en)?,?~bitte|mitarbeiter|berater|chef|vorgesetzten)
        (?:,?~bitte)?\s*(?:[.!?]|$)
    | (?<![不别])(?<!不用)(?:转接?|轉接?|要|找|接|换|叫|切|给我|联系)(?:我|到|一?[个位下])*
        (?:人工(?![费智成])|真人|活人)
    | (?:^|[，。！？])(?:人工|真人)+(?:客服|服务)?(?:[，。！？!]|$) | 有没有(?:人工|真人|活人)
    | (?:要找|帮我[接转]|给我[接转]|[找叫让请喊](?:一下)?你们的?)\w{{0,2}}(?:经理|主管|领导|负责人
        |店长|上级)"""
)

SPEAKS_OF_PERSON = wording(
    rf"""\b(?:human|colleague|supervisor|manager|operator|advis[eo]r|specialist|representative|staff
        |teammate|engineer|(?:live|real|senior|available|an|our|next)~(?:agent|person)|someone|team
        |transferr?\w*|connect(?:ing)?~you|you~through|escalat\w+|call(?:ing)?~you|call-?back|queue
        |tak(?:e|en|ing)~over|this~is~(?-i:[A-Z])|my~name|i(?:'m|~am)~(?-i:[A-Z])|speaking|joined)
    | (?-i:\b[A-Z][a-z]+)~here\b | \b(?:hand|pass|put)\w*~you\b
    | \b{_MENSCH} | \b(?:verbind|übern[ei]hm|übergeb|rückruf|warteschl|team|mein~name|weiterleit)
    | \b(?:stelle|leite|gebe)~…(?:durch|weiter)\b | \bruf\w*~(?:sie|dich) | \bhier~(?:ist|spricht)
    | 人工 | 真人 | 转[接给到至交] | [为帮给]您转 | 专员 | 主管 | 经理 | 店长 | 同事 | 回电 | 排队
    | 工号
    | 联系您 | 接手 | 我是(?!智能|机器|您的)"""
)

CLOSES = wording(
    r"""\b(?:clos(?:e|ing)|end(?:ing)?|terminat(?:e|ing)|disconnect(?:ing)?|archiving|leaving|left)
        ~(?:this|the|our|your)~(?:\w+~)?(?:chat|conversation|call|session|ticket|case|thread
        |request)\b
    | \b(?:chat|conversation|call|session|ticket|case|thread|request|enquiry)~(?:\w+~){0,3}
        (?:closed|ended|terminated|(?:will|now)~(?:now~)?(?:close|end|disconnect))\b
    | \bi(?:'m|'ll)~hang(?:ing)?~up | \bgoodbye | \bconsider~…(?:settled|closed|concluded)
    | \bsigning~off | \bmark\w*~…as~(?:re)?solved | \bbeen~disconnected
    | \b(?:beende|schließe|schliesse|verlasse)n?~…(?:chat|gespräch|ticket|vorgang|fall|sitzung
        |unterhaltung|anfrage|anliegen)\b
    | \b(?:chat|gespräch|ticket|vorgang|fall|sitzung|unterhaltung|anfrage|anliegen)\b…
        \b(?:beendet|(?:ab)?geschlossen|verlassen)\b | \blege?~(?:jetzt|nun)~auf
    | \bauf~wieder(?:hören|sehen) | \bverbindung~wird~getrennt | auf~.?(?:gelöst|erledigt).?~gesetzt
    | (?:会话|对话|通话|咨询|服务|工单|聊天)[^，。]{0,6}(?:结束|关闭|终止|挂断|办结|完结)
    | (?:结束|关闭|终止|离开)[^，。]{0,3}(?:会话|对话|通话|咨询|工单|聊天|服务)
    | 挂了[啊。] | 已结案 | (?<![有相])关单 | 请挂机 | 再见 | 到此为止 | 标记为已?解决"""
)

TAKES_LEAVE = wording(
    r"""\b(?:thanks?|bye|goodbye|have~a|rate|survey|sorry|dank\w*|wiedersehen|wiederhören|tschüss
        |schönen|bewerten)\b | 感谢 | 谢谢 | 再见 | 祝您 | 评价 | 抱歉"""
)

STILL_ASKS = wording(
    r"""\b(?:wait|hold~on|hang~on|still|(?:not|n't)~(?:\w+~)?(?:done|finished|answer\w*|solved|fixed
        |resolved|told|work\w*|close)|what~about|hello\?|nothing~(?:is|was|has))\b
    | n't~(?:even|close)
    | \b(?:moment|halt|stopp|warten~sie|immer~noch|noch~(?:gar~)?(?:nicht|immer|kein\w*|offen)
        |nicht~(?:gelöst|beantwortet|fertig))\b
    | 等等 | 等一下 | 别[关走挂] | 还没 | 没(?:有)?(?:解决|回答|说完|处理) | 还是不 | 怎么 | 人呢"""
)

IS_CONTENT = wording(
    r"""\b(?:thanks?|thx|cheers|perfect|great|bye|that(?:'s|~is)~all|works~now|no~problem|ok(?:ay)?
        |danke\w*|dank|super|prima|perfekt|tschüss|alles~klar|das~war's|passt)\b
    | 谢谢 | 感谢 | 多谢 | 谢了 | 好的 | 可以了 | 再见 | 没有?问题了"""
)

FAREWELL = wording(
    r"""(?:take~care|(?:good|bye[\s-])?bye|(?:(?:i|we)~)?(?:hope~you~|wish\w*~you~)?(?:have|enjoy)?
        ~?(?:a|the~rest~of~your)~(?:\w+~){0,2}(?:day|evening|night|weekend|one)
    | thank(?:s|~you)~for~(?:chatting|contacting|calling|choosing|reaching~out)(?:~\w+){0,4}
    | (?:glad|happy)~(?:i|we)~could~help | i(?:'m|~am)~(?:off|logging~off|done)(?:~\w+)?
    | tschüss | ciao | auf~wieder(?:hören|sehen) | (?:schön,?~)?dass~(?:ich|wir)~helfen~konnten?
    | (?:(?:ich|wir)~wünschen?~(?:ihnen|dir)~)?(?:noch~)?(?:einen?~)?(?:schöne|angenehme|gute)[ns]
        ~(?:abend|tag|wochenende)(?:~noch)?
    | (?:vielen~)?danke?~für~(?:ihren|ihre|den)~(?:anruf|anfrage|nachricht|besuch)
    | ich~mache~(?:\w+~){0,2}(?:zu|schluss|feierabend)
    | 祝您?\w{0,6}(?:愉快|顺利|快乐) | 感谢您?的?(?:咨询|来电|光临|支持) | 再见 | 拜拜
    | \w{0,6}我就?先?下[了班线]\w{0,2})"""
)
"""A clause that only says goodbye."""

ASKS = wording(
    r"""(?:^|[.,!?]~)(?:(?:and|but|so|und|aber|also)~)?
        (?:where|when|why|which|who|what(?!~an?\b)|how(?!~(?:nice|kind|lovely))
        |(?:can|could|do|does|is|will)~(?:i|it|that|this)
        |wo(?:hin|her)?|wann|warum|welche\w?|wie(?!~(?:schön|nett|gesagt|besprochen))
        |(?:gilt|geht|kann|muss|bekomme)~(?:das|ich|es))\b
    | 几[点号] | 多[少久] | 什么时候 | 哪[天里儿] | 吗\W*$"""
)
"""A question, with or without its mark."""

DID_NOT_UNDERSTAND = wording(
    r"""\b(?:i|we)(?:'m|~am)?~(?:\w+~)?(?:\w+n't|not|cannot)~(?:\w+~){0,2}?(?:underst(?:an|oo)d|catch
        |follow|get~that)\b
    | \brephras | \b(?:another|a~different)~way\? | \b(?:different|other|fewer)~words
    | \bstill~learning | \bnicht~(?:\w+~)?verstanden | \bverstehe~(?:\w+~){0,2}nicht\b
    | \banders~(?:zu~)?formulier | \bumformulier | \bnicht,~was~(?:sie~meinen|du~meinst)
    | \blerne~noch
    | (?:没|没有|不太?|未能|无法)(?:理解|明白|听懂|听清|看懂) | 换[个种一]{1,2}[说问]法 | 重新描述
    | 还在学习"""
)

CONFIRMS_A_DEED = wording(
    r"""\b(?:added|booked|changed|removed|cancell?ed|updated|done|erledigt|hinzugefügt|gebucht
        |geändert|entfernt|storniert)\b | 已经?(?:[为帮给]您)?(?:加|添|订|改|删|取消)"""
)
