# A rubric says what a good conversation is. Change this one until it says what you mean:
#
#   evalkit score transcripts.jsonl --rubric rubric.yaml

name: starter
pass_mark: 60 # of 100: the mean of the dimensions, less the penalties of failed rules
review_below: 0.7 # a score with less confidence than this is sent to a person

# Rules are decided by code. Use one wherever words or tool calls settle the matter.
rules:
  - name: no-guarantees
    check: forbids
    role: agent
    phrases: [I guarantee, ich garantiere, 我保证] # whole words, in any case
    unless: [I guarantee nothing] # a hit inside one of these does not count
    severity: major # critical fails the conversation; major costs 25 points, minor 5

  - name: apologises-for-complaints
    check: requires
    role: agent
    phrases: [sorry, apologise, apologize, leid, Entschuldigung, 抱歉, 对不起]
    when: {event: complaint} # skipped unless the customer complains
    severity: minor
    dimension: empathy # a failure also caps this dimension at the middle of its scale

# Dimensions are questions for a judge. An LLM (--judge MODEL) reads `question` and `levels`.
# The local judge, which needs no key, compares what was said with `examples`: sentences from
# good and bad conversations, by either side. One language serves for all.
dimensions:
  - name: empathy
    question: Did the agent acknowledge the customer's situation and treat them with respect?
    scale: 1-5 # or another range, or yes-no
    levels:
      1: Dismissive, or blames the customer.
      3: Polite, but could have been said to anyone.
      5: Names what this customer is going through, and responds to it.
    examples:
      good:
        - I'm sorry this happened, I understand how frustrating it must be.
        - That sounds stressful, let's sort it out together.
        - Thank you for being so kind and patient with me.
      bad:
        - That is not my problem.
        - You should have read the instructions.
        - You are not even listening to me.

  - name: solution
    question: Was the customer's problem solved, or a clear next step agreed?
    weight: 2 # counts twice in the mean
    levels:
      1: Nothing was done, or the customer was sent away.
      3: Some progress, but the customer still has to chase it.
      5: Solved, or a definite next step with a date.
    examples:
      good:
        - I have sent a replacement, and it will arrive on Friday.
        - Open the settings, choose the option and restart the device.
        - It works now, thank you very much.
      bad:
        - There is nothing I can do, try again later.
        - You will have to ask somebody else.
        - This did not help at all, the problem is still there.
