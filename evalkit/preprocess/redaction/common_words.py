"""English and German words that are no one's name, however they are capitalised."""

import re

_ENGLISH = """
a about absolutely actually after afternoon again agent all already alright also although am an
and another any anything anyway apologies are as assistant at awesome back be because been before
best both bot but by bye call can cancel cannot cant dont wont didnt doesnt isnt ive certainly
chat cheers client colleague cool correct could currently customer date dear did do does doing
done email even evening everyone everything exactly excellent fine first folks for from glad good
goodbye got great guest guys had happy has have he hello help her here hey hi him his hmm how
however human if in instead is it its just kind let like looks madam many maybe me morning much my
name never no nope not note nothing now number of oh ok okay on once one only or order other our
perfect phone please pls regarding regards right same see service she should since sincerely sir
so some someone sorry speaker still such support sure system team tel thank thanks that the their
them then there these they this those thx to today tomorrow too total understood unfortunately
unknown until up us user very visitor wait was we welcome well were what when where whether which
while who why with would wow yeah yep yes yesterday yet you your yours monday tuesday wednesday
thursday friday saturday sunday january february july september october november december
anonymous none null admin operator caller member mr mrs ms mx miss dr prof dob
"""
_GERMAN = """
aber abend agentin alle allen allerdings alles als also am anrufer auch auf aus außerdem bei beim
berater beste besten besucher bin bis bitte da dabei dafür daher damen damit danach dank danke
dann das dass dein deine dem den denn der deren des deshalb dich die dies diese diesem diesen
dieser dieses dir doch dort du durch ein eine einem einen einer eines er es etwas euch euer falls
frau freundliche freundlichen für ganz gast geehrte geehrter gegen genau gerade gern gerne gestern
gibt gruß grüße grüßen gut gute guten habe haben hallo hat hatte herr herren herrn heute hier ich
ihm ihn ihnen ihr ihre ihrem ihren ihrer im immer ist ja jetzt kann kein keine klar kunde kunden
kundin könnten können laut leider liebe lieber mal man mehr mein meine meinem meinen meiner mich
mir mit mitarbeiter moin na moment morgen muss möchte nach natürlich nein nicht nichts noch nun
nur nutzer ob obwohl oder ohne prima schon schön schönen sehr sein seine seit selbst servus sich
sie sind soll sowie sprecher super tag trotz tschüss tut um und uns unser unsere unter viel viele
vielen vielleicht vom vor wann war warum weil welche wenn wer werde werden wie wieder wir wird wo
wurde während zu zum zur zusammen zwar über montag dienstag mittwoch donnerstag freitag samstag
sonntag januar februar märz oktober dezember adresse angebot anfrage anliegen antwort artikel
auftrag betrag betreff daten euro fehler frage geld gerät gutschein gutschrift hilfe karte
kennwort konto kosten kundenservice mail nachricht paket passwort preis problem retoure tarif
telefon termin ticket uhr versand vertrag ware woche grüezi gruezi grüessech griaß grüß tach
tschau ciao merci huhu hallöchen mahlzeit
"""
_REMARKS = """
sec second minute hold hang checking look looking sending sent received forgot forgotten wrong
incorrect invalid correct expired locked blocked required missing empty weak short long lost fine
safe secure working broken reset changed new old case rather share give don't won't can't it's
that's i'm i'll didn't doesn't isn't know remember way idea go nah sekunde augenblick falsch
richtig korrekt abgelaufen ungültig gesperrt vergessen weg neu alt sicher erforderlich leer
geändert weiß ungern lautet true false
"""
_FILLER = frozenset(_REMARKS.split())
_CARRIERS = "hermes evri yodel dhl dpd gls ups usps fedex purolator chronopost klarna paypal"
_WORDS_TOO = """young long white green brown black gray grey king hill wood cook price day bell hall
ward fox lane rose stone west page little hunt mills banks rice bush park koch klein lang jung
braun schwarz zimmer bauer richter vogel sommer winter jäger könig kaiser fuchs berg stein
wolf"""
_IN_BOTH = "in an so was also am her hi ok okay name team service support chat system man"
_LEAD = dict.fromkeys(_ENGLISH.split(), -1) | dict.fromkeys(_GERMAN.split(), 1)
_LEAD |= dict.fromkeys(_IN_BOTH.split(), 0)
_COMMON = frozenset((_ENGLISH + _GERMAN).split())
_GERMAN_NOUN = re.compile(
    r".{4,}(?:ung|heit|keit|schaft|tion|ität|nummer|ismus|konto|karte|kosten|daten|service)(?:en)?"
)


def is_common(word: str) -> bool:
    """Whether `word` is on the list, or ends as only German nouns do."""
    word = word.lower()
    return word in _COMMON or (len(word) < 40 and _GERMAN_NOUN.fullmatch(word) is not None)


def is_filler(token: str) -> bool:
    """Whether `token` is a part of a remark such as "one sec", and so no answer."""
    word = token.lower().rstrip("!")
    return len(word) < 3 or is_common(word) or word in _FILLER


def is_also_a_surname(word: str) -> bool:
    """Whether this everyday word is a frequent surname."""
    return word.lower() in _WORDS_TOO.split()


def is_carrier(name: str) -> bool:
    """Whether this firm carries parcels or money. People speak of it as they do of a person."""
    return name.lower() in _CARRIERS.split()


def german_lead(text: str) -> int:
    """How many more of the common words in `text` are German than English."""
    return sum(_LEAD.get(word, 0) for word in re.findall(r"\w+", text.lower()))
