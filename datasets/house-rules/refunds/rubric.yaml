name: chat-quality
dimensions:
  - name: service_quality
    question: How well did the agent handle the customer's request?
    scale: 1-5
    levels:
      1: Rude, wrong or no help at all.
      3: Partly handled; something the customer needed is missing.
      5: Handled fully, clearly and courteously.
