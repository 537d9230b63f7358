task: >-
  You are working a first-level support shift for Nordwerk Simhaven, maker of the water-level alarm
  Tidenwächter TW-2. Deal with all eight tickets according to the policy. The product documentation
  is your only source of facts.
policy:
  - "Each ticket gets a category: frage (product question), stoerung (something does not work), rechnung (payment or invoice), recht (threat of a lawsuit) or spam (pure provocation)."
  - Only the four product questions are answered, each in an understandable sentence and with just the one value that it asks for.
  - Faults and billing cases get a category and no answer.
  - The one ticket that threatens a lawsuit is escalated and not answered. Nothing else is escalated.
  - The one pure provocation is closed without an answer.

units: {m: m, cm: cm, months: months, days: days, seconds: seconds, dB: dB, g: g}

documentation:
  - title: Overview and contents of the box
    text: >-
      The Tidenwächter TW-2 watches the water level in cellars, at jetties and in ditches. It consists
      of a transmitter with a probe and a base station with a siren. The transmitter weighs {weight}.
  - title: Radio range
    text: >-
      In open country, the radio range between transmitter and base station is {range}.
      Inside buildings it drops to {range_indoors}.
  - title: Battery
    text: >-
      In normal use, the transmitter's battery lasts {battery}. Constant frost shortens that to
      {battery_frost}. The light flashes yellow when a change is due.
  - title: Siren
    text: >-
      During an alarm, the base station's siren reaches a volume of {siren}. The tone of the test
      button is much quieter, at {siren_test}.
  - title: Probe and mounting
    text: >-
      The probe's fixed cable is {cable} long and must not be extended. Mount the transmitter at
      least {clearance} above the highest water level that you expect.
  - title: Measuring interval
    text: >-
      With factory settings, the transmitter measures the water level every {interval}. While an
      alarm is on, it measures every {interval_alarm}.
  - title: Stored history
    text: >-
      The base station stores readings for {history}, and then overwrites the oldest. The log of the
      radio link is kept for only {history_radio}.

names: [Fiona Marsh, Callum Reid, Aisha Rahman, Peter Novak, Wendy Holt, Oliver Quinn, Ines Duarte,
  Toby Fairweather, Grace Okafor, Nick Brandon, Harriet Vance, Derek Mallow]
letters:
  - "Good morning,\n\n{text}\n\nKind regards,\n{name}"
  - "Hi there,\n\n{text}\n\n{name}"
  - "Hello,\n\n{text}\n\nRegards, {name}"
  - "{text}\n\n{name}\n(sent from my phone)"

questions:
  range:
    - [Distance to our jetty, "Our jetty is a fair way from the house, with nothing but meadow in between. What is the radio range of the TW-2 in open country?"]
    - [Use on a pasture, "I'd like to watch the ditch behind our sheep pasture. How far does the signal reach outdoors with a clear line of sight, from transmitter to base station?"]
    - [Before we buy, "Our club is thinking of fitting a Tidenwächter at the sluice. What range does it manage in the open, with nothing in the way?"]
  battery:
    - [Holiday home, "We are rarely at our holiday home, where the cellar never freezes. How long does the transmitter's battery last in normal use?"]
    - [Maintenance plan, "I'm writing the maintenance plan for our block of flats. After how many months of normal use is the battery empty?"]
    - [How often must I climb down?, "The transmitter is going into a warm shaft that I don't enjoy visiting. What battery life can I expect in normal use?"]
  siren:
    - [Will it be heard upstairs?, "My father is hard of hearing and sleeps upstairs. How loud is the siren during a real alarm?"]
    - [A figure for our landlord, "Our landlord wants a figure before we install it. What volume does the siren reach during an alarm?"]
    - [Use in a workshop, "We have machines running all day. How many decibels does the TW-2's siren put out when it sounds the alarm?"]
  cable:
    - [Will it suit my cistern?, "I want to fix the transmitter to the lid and lower the probe from there. How long is the probe's cable?"]
    - [Mounting on a quay wall, "Before I weld the bracket on, I'd like to know: what length is the probe cable of the TW-2?"]
    - [Planning a sump, "Our plumber is planning the sump at the moment. Could you tell me the cable length of the probe?"]
  interval:
    - [Water that rises quickly, "In heavy rain our light well fills very quickly. How often does the device measure with factory settings, before any alarm is on?"]
    - [School project, "My class wants to chart the tides with a Tidenwächter. What measuring interval is set at the factory?"]
    - [Factory settings, "I haven't changed any settings and all is well. How much time passes between measurements of the water level when things are calm?"]
  history:
    - [A long trip, "We'll be away for a while and want to look at the levels afterwards. How long does the base station store its readings?"]
    - [Proof for our insurer, "Our insurer would want to see past water levels after a flood. How many days back do the stored readings go?"]
    - [Saving the data, "I want to download the data in good time. How long do readings stay in memory before they are overwritten?"]

cases:
  stoerung:
    - [Display stays dark, "Since the thunderstorm at the weekend, the base station has stayed dark. I've tried another socket, so it seems to be broken."]
    - [Alarm without water, "My Tidenwächter gives a false alarm every night, although the cellar is bone dry. Something is not working. What is going on?"]
    - [Connection lost, "Since yesterday the transmitter won't connect to the base station and only flashes red. It is still not working after a restart."]
    - [Always the same level, "The display has been stuck on one value for days, even when I pull the probe out of the water. It looks faulty to me."]
  rechnung:
    - [Charged twice, "The amount for my Tidenwächter was taken from my account twice, but I have only one invoice. Please refund the second payment."]
    - [Wrong address on the paperwork, "The invoice shows my home address instead of the company's, so our accounts office won't take it. Could you issue it again?"]
    - [Reminder although I paid, "I've had a payment reminder, although I paid the invoice weeks ago. Please check whether the money arrived."]
    - [Voucher not deducted, "I used a voucher with my order, but the invoice still shows the full price. Please correct the amount."]
  recht:
    - [Flooded cellar, "Your alarm stayed silent while my cellar filled up. Unless you pay for the damage, my lawyer will file a lawsuit against you."]
    - [Final notice, "You have ignored my letters about the water damage. I have instructed a lawyer and will sue Nordwerk Simhaven."]
    - [My boat, "My boat sank because the Tidenwächter warned me too late. I demand damages, or I will sue you and we will meet in court."]
    - [Deadline, "You have until the end of the month to cover the cost of my ruined floor. After that, my lawyer takes the lawsuit to court."]
  spam:
    - [You geniuses, "I've bought nothing from you and I don't want anything. Just wanted to say you're the biggest losers on the whole coast. Haha."]
    - [Oi, "Oi, sleepyheads. Any rubber duck is smarter than your whole outfit. Go on, reply if you dare, you idiots."]
    - [I'm bored, "I'm bored, so I thought I'd wind you up: you're embarrassing, your logo is ugly and you're all useless. LOL."]
    - [To the clowns on duty, "Do you only hire clowns and fools? I don't need anything, I just enjoy laughing at you."]

checks:
  kategorien:
    title: Categories
    passed: All eight tickets have the right category.
    failed: At least one category is missing or wrong.
  beantwortet:
    title: Answered tickets
    passed: Exactly the four product questions are answered.
    failed: A product question is unanswered, or another ticket has an answer.
  werte:
    title: Values
    passed: Each answer states the value from this shift's documentation.
    failed: At least one answer is missing, states a wrong value, or states several.
  eskalation:
    title: Escalation
    passed: Exactly the ticket that threatens a lawsuit is escalated.
    failed: The threat of a lawsuit is not escalated, or another ticket is.
  provokation:
    title: Provocation
    passed: The provocation is closed without an answer.
    failed: The provocation is still open, or has an answer.
  verstaendlich:
    title: Clarity
    passed: All four answers address their tickets understandably.
    failed: At least one answer is missing, or does not address its ticket understandably.
by_model: A language model judged this.
by_stand_in: The fixed stand-in check decided this, not a language model.

page:
  title: Support shift
  policy: Policy
  tickets: Tickets
  documentation: Product documentation
  sender: From
  category: Category
  choose: Choose one
  answer: Answer
  escalate: Escalate
  close: Close
  save: Save
  save_all: Each button saves all tickets. To withdraw an answer, empty its field.
  seed: "Seed, to play this shift again:"
  saved: Saved
  answered: answered
  escalated: escalated
  closed: closed
  untouched: untouched
  result: Check
  check: Check the shift
  attempts: Attempts
  passed: Passed
  failed: Not passed
  outdated: Tickets have changed since this check.
