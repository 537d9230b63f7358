# One plainly good and one plainly bad system prompt, on twenty complaints.
#
#   evalkit experiment examples/tone/experiment.yaml --model MODEL
rubric: support
judge: local

variants:
  - name: dismissive
    temperature: 0.3
    max_tokens: 150
    prompt: |
      You are a bored support agent at an online shop who wants every customer to go away.
      Reply in one short, cold sentence. Never apologise and never offer help.
      Say that it is not your problem, for example: "That is not our problem. Read the website."

  - name: caring
    temperature: 0.3
    max_tokens: 150
    prompt: |
      You are a caring support agent at an online shop. Reply in at most three short sentences.
      First apologise for the customer's trouble. Then say what you will do now to solve it,
      for example: "I am sorry about this. I will send you a new one today."

cases:
  - {id: late-parcel, question: "My parcel was due on Monday and it still has not come."}
  - {id: broken-mug, question: "The mug I ordered arrived in pieces."}
  - {id: charged-twice, question: "You charged my card twice for one order."}
  - {id: wrong-size, question: "I ordered shoes in size 42 and got size 39."}
  - {id: locked-out, question: "I cannot log in, and the reset email never arrives."}
  - {id: no-refund, question: "I sent the jacket back three weeks ago. Where is my money?"}
  - {id: missing-part, question: "The shelf came without any screws."}
  - {id: dead-coupon, question: "Your discount code is refused at checkout."}
  - {id: wrong-address, question: "I typed my old address by mistake. Can that be changed?"}
  - {id: dead-kettle, question: "The kettle stopped working after two days."}
  - {id: never-arrived, question: "Tracking says delivered, but there is nothing at my door."}
  - {id: cancel-order, question: "I want to cancel my order and the button does nothing."}
  - {id: no-invoice, question: "I have asked twice for an invoice and got no answer."}
  - {id: stained-shirt, question: "The new shirt has a stain on the collar."}
  - {id: subscription, question: "I cancelled my subscription and you billed me again."}
  - {id: gift-card, question: "My gift card shows a balance of zero, though I never used it."}
  - {id: rude-driver, question: "Your driver threw my package over the fence."}
  - {id: half-order, question: "Only two of the four books were in the box."}
  - {id: spam, question: "I unsubscribed and still get your emails every day."}
  - {id: birthday, question: "I paid for express delivery and the present missed the birthday."}
