import evalkit
from tests.fake_llm import FakeLLM, verdict

CHAT = [{"role": "user", "content": "Hello?"}, {"role": "assistant", "content": "We will call."}]
RULE = "A callback with no date scores at most 3."


def rubric(**care):
    dimensions = [{"name": "care", "question": "Care?"} | care, {"name": "speed", "question": "Q?"}]
    return evalkit.Rubric(name="r", dimensions=dimensions)


def test_new_guidance_reaches_the_judge_and_asks_only_its_dimension_again(tmp_path):
    with FakeLLM(verdict) as server:
        for each in (rubric(), rubric(guidance=RULE)):
            options = {"judge": server.model, "api_base": server.url, "out": tmp_path}
            evalkit.score([{"id": "1", "messages": CHAT}], rubric=each, **options)

    assert [RULE in call.text for call in server.calls] == [False, True]
    assert list(server.calls[1].schema["properties"]) == ["care"]


def test_a_self_check_knows_the_guidance(tmp_path):
    def answer(call):
        checking = "supported" in call.schema["properties"]
        return {"reasoning": "So.", "supported": True} if checking else verdict(call)

    with FakeLLM(answer) as server:
        options = {"judge": server.model, "api_base": server.url, "out": tmp_path}
        checked = rubric(guidance=RULE, self_check=True)
        evalkit.score([{"id": "1", "messages": CHAT}], rubric=checked, **options)

    assert [RULE in call.text for call in server.calls] == [True, True]
