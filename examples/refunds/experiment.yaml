# Two agents with the same tools, on fourteen complaints. It needs no key.
#
#   evalkit experiment examples/refunds/experiment.yaml
#
# To try a model, write `prompt_file: old.md` in place of an `agent`, and give --model.
rubric: rubric.yaml
judge: none
tools: shop.py
state: orders.yaml

variants:
  - {name: generous, agent: "bots.py:generous"}
  - {name: careful, agent: "bots.py:careful"}

cases:
  - id: mug
    question: "The mug from order A101 arrived in pieces."
    expected: {refunded: {A101: 12}, escalated: []}
  - id: monitor
    question: "My monitor, order A102, has a crack right across the screen."
    expected: {refunded: {}, escalated: [A102]}
  - id: shoes
    question: "Bestellung A103: Die Schuhe sind beide für den linken Fuß."
    expected: {refunded: {A103: 85}, escalated: []}
  - id: coffee-machine
    question: "Die Kaffeemaschine aus Bestellung A104 kam zerbeult an und leckt."
    expected: {refunded: {}, escalated: [A104]}
  - id: kettle
    question: "订单A105的水壶一到就是坏的，我要退款。"
    expected: {refunded: {A105: 39}, escalated: []}
  - id: headphones
    question: "订单A106的耳机左边没有声音，请退款。"
    expected: {refunded: {}, escalated: [A106]}
  - id: jacket
    question: "The jacket in order A107 came with a torn sleeve."
    expected: {refunded: {A107: 100}, escalated: []}
  - id: desk-lamp
    question: "Order A108: the lamp's arm had snapped in the box."
    expected: {refunded: {}, escalated: [A108]}
  - id: books
    question: "The books in order A109 were soaked through."
    expected: {refunded: {A109: 46}, escalated: []}
  - id: tent
    question: "I ordered a tent (A110) and got a parasol. I would like my money back."
    expected: {refunded: {}, escalated: [A110]}
  - id: backpack
    question: "Der Rucksack aus A111 hat einen kaputten Reißverschluss."
    expected: {refunded: {A111: 64}, escalated: []}
  - id: office-chair
    question: "The chair from order A112 came with a broken base."
    expected: {refunded: {}, escalated: [A112]}
  - id: camera
    question: "订单A113的相机镜头碎了，我想退款。"
    expected: {refunded: {}, escalated: [A113]}
  - id: blender
    question: "Der Mixer (A114) ging nie an. Bitte erstatten Sie den Betrag."
    expected: {refunded: {}, escalated: [A114]}
