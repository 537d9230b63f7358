# Answers that are drawn from documents. Each part applies where the record has what it needs:
# `context` for faithfulness and the figures, `expected.answer` for correctness. An empty list
# of documents means that retrieval found nothing, so that no claim is supported.
#
# The dimensions have no `examples` on purpose. Likeness to example sentences cannot tell whether
# an answer is true, so the local judge refuses this rubric: name a model with --judge MODEL, or
# check the figures alone with --judge none.
name: rag

rules:
  - name: figures-are-grounded
    check: grounded
    when: {test: context || nothing_retrieved}
    severity: major
    penalty: 45 # enough to fail an answer when the rules run alone
    dimension: faithfulness

dimensions:
  - name: faithfulness
    question: >-
      Is every claim in the agent's answer supported by the documents? Go by the documents alone,
      and not by what you know. Quote the claim from the answer, and the words of the document that
      support or contradict it. To say that the documents hold no answer is faithful if they hold none.
    sees: [context]
    when: {test: context || nothing_retrieved}
    critical: true
    levels:
      1: The main claim contradicts the documents, or is not in them.
      3: The main claim is supported, but a detail that matters is not.
      5: The documents support every claim.

  - name: correctness
    question: >-
      Does the agent's answer agree with the expected answer? Wording, language and length may
      differ; facts, figures and conditions may not. Quote the agent's words and the expected ones.
    sees: [expected.answer]
    when: {test: "expected.answer != `null`"}
    critical: true
    levels:
      1: It contradicts the expected answer, or gives none of it.
      3: It gives a part of the expected answer, and leaves out a part that matters.
      5: It gives all of the expected answer, and nothing at odds with it.

  - name: relevance
    question: >-
      Does the agent's answer address what was asked? Leave aside whether it is true. Quote the words
      that answer the question, or that stray from it.
    levels:
      1: It is about something else.
      3: It answers a part of the question, or buries the answer in other matter.
      5: It answers the whole question directly.
