# A mended prompt, tried on the failures of the old one. A Claude model wrote the agent's part
# of conversations.jsonl under old.md.
#
#   evalkit score examples/refunds/conversations.jsonl --rubric examples/refunds/rubric.yaml \
#     --out reports/recorded
#   evalkit experiment examples/refunds/retest.yaml --model MODEL
tools: shop.py
state: orders.yaml

variants:
  - {name: old, prompt_file: old.md}
  - {name: mended, prompt_file: mended.md}

cases:
  - failures: ../../reports/recorded
    cause: refund-limit
