"""The results of tau-bench and tau2-bench.

The reward is kept as `metadata.reward` and nowhere else, so that a rubric cannot lean on it.
"""

from collections.abc import Iterator
from typing import Any

from evalkit.readers.base import Item, Json, Record, attempt
from evalkit.readers.messages import to_turns
from evalkit.readers.shapes import dig, filled, first, listed, objects
from evalkit.readers.source import Origin
from evalkit.transcript import Transcript

_COMPLETED = ("user_stop", "agent_stop")


def is_tau(value: Json) -> bool:
    return ("traj" in value and "task_id" in value) or {"simulations", "tasks"} <= value.keys()


def read_tau(record: Record) -> Iterator[Item]:
    place, value, origin = record
    if "traj" in value:
        yield attempt(place, _episode, value, origin)
        return
    tasks = {str(task.get("id")): task for task in objects(value["tasks"])}
    for index, run in enumerate(listed(value["simulations"])):
        yield attempt(f"{place}, simulations[{index}]", _simulation, run, tasks, value, origin)


def _episode(run: Json, origin: Origin) -> Transcript:
    info = run.get("info") or {}
    task = info.get("task")
    turns = to_turns(run["traj"], origin)
    # The environment grades an episode when it ends, so one without a grade was cut off.
    ended = "max_steps" if info.get("reward_info", ...) is None else "completed"
    return _named(
        run,
        turns=turns,
        expected=_expected(task.get("actions"), task.get("outputs")) if task else {},
        metadata=filled(ended="error" if info.get("error") else ended, reward=run.get("reward")),
    )


def _simulation(run: Json, tasks: dict[str, Json], results: Json, origin: Origin) -> Transcript:
    task = tasks.get(str(run["task_id"]))
    if task is None:
        raise ValueError(f"its task {run['task_id']} is not among the file's tasks")
    criteria = task.get("evaluation_criteria") or {}
    policy = first(run, "policy") or dig(results, "info.environment_info.policy")
    messages = [{"role": "system", "content": policy}] if policy else []
    for message in run["messages"]:
        for part in message.get("tool_messages") or [message]:
            messages.extend(_as_seen(part))
    actions = [a for a in objects(criteria.get("actions")) if a.get("requestor") != "user"]
    reason = run.get("termination_reason")
    return _named(
        run,
        turns=to_turns(messages, origin),
        expected=_expected(actions, criteria.get("communicate_info"))
        | filled(assertions=criteria.get("nl_assertions")),
        metadata=filled(
            ended="completed" if reason in _COMPLETED else reason,
            reward=dig(run, "reward_info.reward"),
            domain=dig(results, "info.environment_info.domain_name"),
            model=dig(results, "info.agent_info.llm"),
        ),
    )


def _as_seen(message: Json) -> Iterator[Json]:
    """What the customer does on their own device is a note, and no action of the agent's."""
    note = {"role": "note", "speaker": "customer's device", "timestamp": message.get("timestamp")}
    if message.get("role") == "user" and message.get("tool_calls"):
        if message.get("content"):
            yield message | {"tool_calls": None}
        for call in message["tool_calls"]:
            yield note | {"content": f"{call['name']}({call.get('arguments') or ''})"}
    elif message.get("role") == "tool" and message.get("requestor") == "user":
        yield note | {"content": message.get("content")}
    else:
        yield message


def _expected(actions: Any, outputs: Any) -> Json:
    calls = [
        {"name": action["name"], "arguments": first(action, "kwargs", "arguments") or {}}
        for action in objects(actions)
    ]
    return {"actions": calls, "outputs": listed(outputs)}


def _named(run: Json, **fields: Any) -> Transcript:
    task, trial = str(run["task_id"]), run.get("trial") or 0
    return Transcript(id=f"{task}-{trial}", task=task, trial=trial, **fields)
