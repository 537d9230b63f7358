"""The wording of the built-in key events, in English, German and Chinese. `Cue` gives the form."""

from evalkit.preprocess.cue import Cue

COMPLAINT = Cue(
    r"""COMPLAIN | UNACCEPTABLE | OUTRAGEOUS | RIDICULOUS | DISGRACE | APPALLING | FURIOUS
    | FED~up | RIP[ -]off | RIPOFF | DISAPPOINT | DISSATISFIED | UNHAPPY | FRUSTRAT
    | (?:TERRIBLE|AWFUL|HORRIBLE|WORST|POOR|BAD|LOUSY)~(?:customer~)?(?:service|support|experience)
    | BESCHWERDE\b | BESCHWERE | REKLAM(?:ation|ier) | INAKZEPTAB | UNVERSCHÄMT | FRECHHEIT
    | ZUMUTUNG | ENTTÄUSCH | UNZUFRIEDEN | VERÄRGERT | STINKSAUER | ABZOCKE
    | mir~REICHT(?:~es|'?s) | REICHT(?:~es|'?s)~mir\b
    """,
    r"""投诉 | 投訴 | 差评 | 不满意 | 失望 | 太差 | 太过分 | 气死 | 坑人 | 坑爹 | 忽悠 | 受不了
    | 什么态度 | 态度[很极真太]?(?:差|恶劣) | 垃圾(?!短信|邮件|箱|桶|袋|文件|信息|清理|分类|广告)
    """,
    deniable=True,
)

LEGAL_THREAT = Cue(
    r"""SUE~(?:you|your|the~\w+|them)\b | (?:will|ll|going~to|gonna|have~to)~SUE\b | SUING\b
    | LAWSUIT | LEGAL~(?:action|proceedings|steps|advice)
    | (?:my|our|(?<!'m\ )(?<!am\ )(?<!as\ )an?)~(?:LAWYER|ATTORNEY|SOLICITOR)
    | (?:to|in)~COURT\b | small~CLAIMS | OMBUDSMAN | TRADING~standards
    | CONSUMERs?'?~(?:association|council|protection~(?:agency|bureau|office))
    | VERKLAG | (?<!bin\ )(?:RECHTSANW|ANWALT|ANWÄLT) | KLAGE~(?:ein|erheb|gegen) | vor~GERICHT
    | GERICHTLICH | (?:RECHTLICHE|JURISTISCHE)n?~schritte | VERBRAUCHERZENTRALE | STRAFANZEIGE
    | MAHNBESCHEID | ANZEIGE~erstatten | SCHLICHTUNGSSTELLE | BUNDESNETZAGENTUR
    """,
    r"""起(?<!一起)诉 | 告(?<![转广报警忠劝奉]告)你们 | 法院见 | 法院(?=[告起提])
    | 法庭见 | 上法[院庭] | 打官司 | 找律师 | 请律师 | 委托律师 | 咨询律师 | 我的律师 | 律师函
    | 法律(?:途径|手段|程序|武器|诉讼) | 消协 | 消费者协会 | 工信部 | 工商局 | 市场监管
    | 1(?<!\d1)2315(?!\d)
    """,
    deniable=True,
)

ASKS_FOR_HUMAN = Cue(
    r"""(?:SPEAK|TALK)~(?:to|with)~(?:(?:a|an|your|the)~)?
        (?:human|real~person|person|manager|supervisor|someone~(?:else|higher)|live~agent)
    | TRANSFER~me\b(?!~(?:the|my|back)) | ESCALATE~this | PUT~me~through
    | (?:get~me|want)~(?:a|your)~(?:HUMAN|MANAGER|SUPERVISOR|REAL~person)
    | VERBINDEN~sie~mich | mit~(?:einem|einer|ihrem|ihrer|dem|der)~(?:echten~)?
        (?:MENSCHEN|MITARBEITER(?:in)?|VORGESETZTEN|CHEF|TEAMLEIT\w+)~(?:sprechen|reden|verbunden)
    | (?:einen|ihren|ihre)~(?:MENSCHEN|MITARBEITER|VORGESETZTEn?|CHEF|TEAMLEIT\w+)~sprechen
    """,
    r"""转接?人工 | 我要人工 | 找人工
    | 找你们的?(?:经理|主管|领导|负责人) | 叫你们的?(?:经理|主管|领导)
    """,
    deniable=True,
)

# "Would you like me to transfer you?" and "I can transfer you" only offer it.
HANDS_OFF = Cue(
    r"""(?:i'll|we'll|will|let~me|i'm|i~am|going~to|i've|we've|have)~(?:now~)?(?:
        TRANSFER(?:ring|red)?~you\b | CONNECT(?:ing|ed)?~you~(?:to|with) | ESCALAT
        | (?:PUT|PUTTING)~you~through
        | (?:HAND|HANDED|HANDING|PASS|PASSED|PASSING|FORWARD(?:ed|ing)?)~(?:you|this|it|your~\w+)~
            (?:over~|on~)?to~(?:a|an|our|my|the)\b)
    | (?:been|being)~(?:ESCALATED|TRANSFERRED~to~(?:a|an|our)~(?:human|agent|spec|colleague))
    | VERBINDE~(?:ich~)?sie | ESKALIER(?:e|t)\b | ÜBERGEBE~(?:ich~)?(?:sie|ihr|den|das)
    | (?:leite|gebe)\ [^.!?]{1,60}\ an\ [^.!?]{1,50}\ WEITER\b
    | an~(?:die|den|das|unser|mein)[^.!?]{1,40}\ (?:WEITERGELEITET|WEITERGEGEBEN|ÜBERGEBEN)
    """,
    r"""为您转[接交给至] | 帮您转[接交给至] | 给您转接 | 正在转接 | 已转接 | 升级(?:给|处理)
    | 转[交给至][^,.]{0,8}(?:部门|专员|主管|同事|团队)
    """,
    deniable=True,
)

REFUND = Cue(
    r"""REFUND | REIMBURS | MONEY~back | CHARGEBACK | RÜCKERSTATT | ZURÜCKERSTATT
    | (?<!anzeige\ )ERSTATT(?!\w+~(?:ich~)?(?:straf)?anzeige)
    | GELD~zurück | GUTSCHRIFT | RÜCKZAHLUNG | ZURÜCKÜBERW
    """,
    r"退款 | 退钱 | 退费 | 退还 | 退我[^,.]{0,4}钱 | 原路退",
)

HAS_WAITED = Cue(
    r"""(?:WAITING|WAITED|on~HOLD)~(?:for~)?(?:(?:over|almost|nearly|about|more~than)~)?
        (?:\d\d+~min|(?:\w+~){0,3}?(?:hours?|days|weeks?|months?|ages|forever)\b)
    | still~WAITING
    | WARTEn?~(?:\w+~){0,3}seit | WARTEn?~(?:ich~|wir~)?(?:immer~noch|noch~immer)
    | seit~(?:\w+~){1,3}(?:WARTEn?\b|in~der~WARTESCHLEIFE)
    """,
    r"等了[^,.]{0,6}?(?:小时|天|周|星期|月|十分钟|\d\d分钟|久) | 还要等多久 | 还在等",
)

ASKS_AGAIN = Cue(
    r"""(?:i|i've|i~have)~already~(?:ASKED|TOLD~you) | (?:i~ASK|'ll~ASK|ASKING)~(?:you~)?again
    | (?:please|just|didn't|haven't|not)~ANSWER(?:ed)?~my~question
    | how~many~TIMES~(?:do|must|have)~i
    | ich~FRAGE~(?:sie~)?(?:noch\ ?(?:ein)?mal|erneut) | wie~OFT~(?:muss|soll)~ich~(?:\w+~){0,2}noch
    | FRAGE~(?:\w+~){0,2}nicht~beantwortet | beantworten~sie~(?:\w+~){0,2}meine~FRAGE
    """,
    r"再问一[遍次] | 问了[^,.]{0,3}[遍次] | 要我?说几遍 | 说了多少[遍次] | 回答我的问题 | 答非所问",
)

NEW_TOPIC = Cue(
    r"""(?:ANOTHER|DIFFERENT|SEPARATE|SECOND|UNRELATED)~(?:question|thing|issue|matter|topic|request)
    | one~(?:more|other)~(?:QUESTION|THING) | by~the~WAY | WHILE~i~have~you
    | on~(?:another|a~different|a~separate)~NOTE | SEPARATELY,
    | noch~(?:eine|ein|etwas|was)~(?:ganz~)?(?:FRAGE|SACHE|ANLIEGEN|THEMA|ANDERES)
    | ANDEREs?~(?:frage|thema|sache|anliegen) | ÜBRIGENS | APROPOS
    """,
    r"""还有一?[个件](?:问题|事) | 另外?一[个件](?:问题|事) | 再问一?个
    | 另外[,我想] | 顺便问 | 对了,
    """,
)
