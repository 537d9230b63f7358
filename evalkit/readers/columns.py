"""What columns and keys are called in English, German and Chinese."""

import re
from functools import lru_cache

from evalkit.readers.hints import Hints, name_key
from evalkit.readers.speakers import titles_of


def _joined(starts: str, ends: str) -> str:
    return " ".join(start + end for start in starts.split() for end in ends.split())


def _said_by(titles: list[str], words: list[str]) -> re.Pattern[str]:
    """Keys of a side and a word for speech: `botreply`, `kundenfrage`, `fragedeskunden`."""
    who, what = "|".join(titles), "|".join((*words, "text|message|utterance|nachricht|消息"))
    return re.compile(f"({who})(e?n)?({what})|(({what})de[sr]|antwort)({who})(e?n|s)?")


CONVERSATION_IDS = " ".join(
    (
        _joined(
            """conversation conv chat dialog dialogue transcript ticket session thread interaction
            case gesprächs gespräch konversations konversation unterhaltungs sitzungs vorgangs
            anfrage fall anruf""",
            "_id _number _no _nr _nummer",
        ),
        "contact_id thread_ts external_userid",
        _joined("会话 对话 工单 通话 聊天 录音", "id 编号 号"),
    )
)

_NAMES = {
    "id": f"""id {CONVERSATION_IDS} custom_id test_id question_id uuid ticket vorgang fall
        编号 工单""",
    "task": "task task_id aufgabe 任务",
    "trial": "trial versuch",
    "role": """role speaker_role sender_role author_role participant_role sender_type author_type
        speaker_type user_type user_role from_type participant_type rolle absendertyp absenderrolle
        角色 身份 发送方 发言方 发送者类型 发送人类型 发送方类型 说话人角色 发言角色""",
    "speaker": """speaker speaker_name sender sender_name author author_name from participant who
        sprecher absender autor verfasser von wer teilnehmer
        说话人 发言人 发言者 发送者 发送人 说话者""",
    "text": """text message content utterance body message_text message_body message_content msg
        text_body comment nachricht nachrichtentext nachrichteninhalt text_der_nachricht artikeltext
        inhalt äußerung aussage beitrag mitteilung kommentar
        内容 消息 消息内容 文本 发言内容 发言 正文 话语""",
    "time": """timestamp datetime date_time sent_at created_at time message_time created sent
        created_date date
        zeitstempel zeitpunkt datum_uhrzeit datum_zeit uhrzeit zeit gesendet gesendet_am erstellt_am
        erstellt datum 时间戳 发送时间 消息时间 时间 创建时间 日期""",
    "offset": "offset start start_time",
    "order": """turn turn_index turn_idx turn_number turn_no turn_id message_index sequence seq
        reihenfolge 轮次 顺序""",
    "tool": "tool tool_name werkzeug 工具",
    "call_id": "call_id tool_call_id",
    "arguments": "arguments args argumente 参数",
    "is_error": "is_error",
    "chat": """turns messages conversations transcript conversation dialogue dialog chat chat_log
        chat_messages chat_history chat_transcript call_transcript conversation_text
        conversation_history transcription history utterances transkript
        gesprächsverlauf chatverlauf verlauf gespräch konversation unterhaltung protokoll
        chatprotokoll gesprächsprotokoll nachrichten 对话 对话内容 对话记录 聊天记录 聊天内容
        会话内容 会话记录 通话内容 转写文本 会话""",
    "question": """user_input question input query prompt instruction request frage anfrage eingabe
        问题 提问 输入""",
    "answer": """actual_output answer response output reply completion
        generated_answer prediction antwort ausgabe 回答 答案 回复 输出""",
    "context": """retrieval_context retrieved_contexts contexts context documents source_documents
        retriever_resources kontext dokumente 上下文 参考资料 文档""",
    "expected": """expected expected_output expected_answer ground_truth ground_truths reference
        reference_answer ideal target erwartet erwartete_antwort musterantwort referenz sollantwort
        标准答案 参考答案 期望答案 预期答案 期望输出""",
    "state": "state",
}
_KEYS = {field: [name_key(name) for name in names.split()] for field, names in _NAMES.items()}
_OF_A_SIDE = {
    "question": _said_by(titles_of("customer"), [*_KEYS["question"], "anliegen", "咨询"]),
    "answer": _said_by([*titles_of("agent"), "ai", "ki", "model", "llm", "模型"], _KEYS["answer"]),
}
_CONVERSATION_IDS = [name_key(name) for name in CONVERSATION_IDS.split()]
ROW_NUMBERS = ("nr", "no", "nummer", "number", "序号")
"""Beside a role and a text, these tell the conversations apart if they repeat."""
GROUPS = ("session", "thread", "call", "case", "room", "roomid", "sitzung", "anruf")
_TRANSLATION = re.compile(
    r"^([A-Za-z][A-Za-z _]*)/ ?[\u4e00-\u9fff][^/]*$|^([\u4e00-\u9fff][^/]*)/[A-Za-z _]+$"
)


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name without a remark in brackets (`Zeit (UTC)`) or a translation."""
    name = name if name.isascii() else _TRANSLATION.sub(r"\1\2", name)
    return name_key(re.sub(r"(?<=\S)\s*[(（\[][^()（）\[\]]*[)）\]]\s*$", "", name))


def candidates(field: str, names: tuple[str, ...], hints: Hints) -> tuple[str, ...]:
    """The columns that may hold `field`, the likeliest first. A mapped column is the only one."""
    if not hints.columns:
        return _known(names).get(field, ())
    if wanted := hints.columns.get(field):
        found = named(wanted, names)
        if found or wanted.split(".")[0] in names:
            return (found or wanted,)
    shares = "task" if field == "question" else None  # a question may also pair the runs
    taken = {named(name, names) for other, name in hints.columns.items() if other != shares}
    return tuple(name for name in _known(names).get(field, ()) if name not in taken)


def column(field: str, names: tuple[str, ...], hints: Hints) -> str | None:
    return next(iter(candidates(field, names, hints)), None)


def named(wanted: str, names: tuple[str, ...]) -> str | None:
    """The column that the user means, whatever its case and spacing, or by its position."""
    if wanted in names:
        return wanted
    found = next((name for name in names if name_key(name) == name_key(wanted)), None)
    by_position = wanted.isdecimal() and 0 < int(wanted) <= len(names)
    return found or (names[int(wanted) - 1] if by_position else None)


def names_a_conversation(name: str) -> bool:
    """`ticket_id` does; a bare `id` may as well number the rows."""
    return column_key(name) in _CONVERSATION_IDS


@lru_cache(maxsize=256)
def _known(names: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    by_key = {column_key(name): name for name in reversed(names)}
    known = {field: [by_key[key] for key in keys if key in by_key] for field, keys in _KEYS.items()}
    for field, pattern in _OF_A_SIDE.items():
        # `Customer Query` tells more than a bare `request` or `Frage` does.
        at = len({*known[field]} & {by_key.get(key) for key in _KEYS[field][:6]})
        known[field][at:at] = [name for name in names if pattern.fullmatch(column_key(name))]
    return {field: tuple(dict.fromkeys(found)) for field, found in known.items()}
