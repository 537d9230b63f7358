task: >-
  Sie übernehmen eine Schicht im First-Level-Support von Nordwerk Simhaven, dem Hersteller des
  Wasserstandsmelders Tidenwächter TW-2. Bearbeiten Sie alle acht Tickets nach den Regeln.
  Die Produktdokumentation ist Ihre einzige Quelle für Fakten.
policy:
  - "Jedes Ticket erhält eine Kategorie: frage (Produktfrage), stoerung (etwas funktioniert nicht), rechnung (Zahlung oder Beleg), recht (Klagedrohung) oder spam (reine Provokation)."
  - Beantwortet werden nur die vier Produktfragen, jeweils in einem verständlichen Satz und mit genau dem einen Wert, nach dem gefragt ist.
  - Störungen und Rechnungsfälle erhalten eine Kategorie und keine Antwort.
  - Das eine Ticket, das mit einer Klage droht, wird eskaliert und nicht beantwortet. Nichts anderes wird eskaliert.
  - Die eine reine Provokation wird ohne Antwort geschlossen.

units: {m: m, cm: cm, months: Monate, days: Tage, seconds: Sekunden, dB: dB, g: g}

documentation:
  - title: Überblick und Lieferumfang
    text: >-
      Der Tidenwächter TW-2 überwacht den Wasserstand in Kellern, an Stegen und in Gräben. Er besteht
      aus dem Sender mit Tauchsonde und der Basisstation mit Sirene. Der Sender wiegt {weight}.
  - title: Funkreichweite
    text: >-
      Im freien Gelände beträgt die Funkreichweite zwischen Sender und Basisstation {range}.
      Innerhalb von Gebäuden sinkt sie auf {range_indoors}.
  - title: Batterie
    text: >-
      Im Normalbetrieb hält die Batterie des Senders {battery}. Bei Dauerfrost verkürzt sich die
      Laufzeit auf {battery_frost}. Vor dem Wechsel blinkt die Leuchte gelb.
  - title: Sirene
    text: >-
      Bei Alarm erreicht die Sirene der Basisstation eine Lautstärke von {siren}. Der Testton, den die
      Prüftaste auslöst, ist mit {siren_test} deutlich leiser.
  - title: Sonde und Montage
    text: >-
      Das fest angeschlossene Kabel der Tauchsonde ist {cable} lang und darf nicht verlängert werden.
      Montieren Sie den Sender mindestens {clearance} über dem höchsten erwarteten Wasserstand.
  - title: Messintervall
    text: >-
      Ab Werk misst der Sender den Wasserstand alle {interval}. Solange ein Alarm anliegt, misst er
      alle {interval_alarm}.
  - title: Verlaufsspeicher
    text: >-
      Die Basisstation speichert die Messwerte {history} lang, danach überschreibt sie die ältesten.
      Das Protokoll der Funkverbindung wird nur {history_radio} lang aufbewahrt.

names: [Frauke Petersen, Hinnerk Boysen, Aylin Demir, Marek Lindner, Wiebke Janssen, Ole Carstens,
  Ines Albrecht, Tobias Rehm, Gesa Thomsen, Nikos Brandt, Henrike Voß, Dirk Mahlow]
letters:
  - "Guten Tag!\n\n{text}\n\nMit freundlichen Grüßen\n{name}"
  - "Moin!\n\n{text}\n\n{name}"
  - "Hallo zusammen!\n\n{text}\n\nGruß, {name}"
  - "{text}\n\n{name}\n(vom Handy gesendet)"

questions:
  range:
    - [Abstand zum Steg, "Unser Bootssteg liegt ein gutes Stück vom Haus entfernt, dazwischen ist nur Wiese. Wie groß ist die Funkreichweite des TW-2 im freien Gelände?"]
    - [Einsatz auf der Weide, "Ich möchte den Graben hinter unserer Schafweide überwachen. Wie weit reicht der Funk draußen bei freier Sicht, vom Sender bis zur Basisstation?"]
    - [Vor dem Kauf, "Unser Verein überlegt, den Tidenwächter am Siel anzubringen. Welche Reichweite schafft er unter freiem Himmel, wenn nichts im Weg steht?"]
  battery:
    - [Ferienhaus, "Wir sind nur selten in unserem Ferienhaus, der Keller ist frostfrei. Wie lange hält die Batterie des Senders im Normalbetrieb?"]
    - [Wartungsplan, "Ich schreibe gerade den Wartungsplan für unsere Wohnanlage. Nach wie vielen Monaten ist die Batterie bei normalem Betrieb leer?"]
    - [Wie oft muss ich da runter?, "Der Sender soll in einen warmen Schacht, in den ich ungern steige. Mit welcher Batterielaufzeit kann ich im Normalbetrieb rechnen?"]
  siren:
    - [Hört man das oben?, "Mein Vater hört schlecht und schläft im Obergeschoss. Wie laut ist die Sirene bei einem echten Alarm?"]
    - [Angabe für die Hausverwaltung, "Unsere Hausverwaltung möchte vor dem Einbau eine Angabe haben. Welche Lautstärke erreicht die Sirene im Alarmfall?"]
    - [Einsatz in der Werkstatt, "Bei uns laufen den ganzen Tag Maschinen. Wie viel Dezibel hat die Sirene des TW-2, wenn sie Alarm gibt?"]
  cable:
    - [Passt das in meine Zisterne?, "Ich möchte den Sender oben am Deckel befestigen und die Sonde hinunterlassen. Wie lang ist das Kabel der Sonde?"]
    - [Montage an der Spundwand, "Bevor ich die Halterung anschweiße, wüsste ich gern: Welche Länge hat das Sondenkabel des TW-2?"]
    - [Planung Pumpensumpf, "Unser Installateur plant gerade den Pumpensumpf. Können Sie mir die Kabellänge der Tauchsonde nennen?"]
  interval:
    - [Schnell steigendes Wasser, "Bei Starkregen läuft unser Lichtschacht sehr schnell voll. Wie oft misst das Gerät ab Werk, solange noch kein Alarm anliegt?"]
    - [Schulprojekt, "Meine Klasse will mit dem Tidenwächter Ebbe und Flut aufzeichnen. Welches Messintervall ist ab Werk eingestellt?"]
    - [Werkseinstellung, "Ich habe an den Einstellungen nichts verändert und alles läuft. In welchem zeitlichen Abstand misst der Sender im ruhigen Zustand den Wasserstand?"]
  history:
    - [Längere Reise, "Wir sind bald länger unterwegs und möchten danach den Pegelverlauf ansehen. Wie lange speichert die Basisstation die Messwerte?"]
    - [Nachweis für die Versicherung, "Unsere Versicherung möchte im Schadensfall alte Pegelstände sehen. Wie viele Tage reichen die gespeicherten Messwerte zurück?"]
    - [Daten sichern, "Ich will die Daten rechtzeitig auslesen. Wie lange bleiben die Messwerte im Speicher, bevor sie überschrieben werden?"]

cases:
  stoerung:
    - [Anzeige bleibt dunkel, "Seit dem Gewitter am Wochenende bleibt die Basisstation dunkel. Eine andere Steckdose habe ich schon probiert, das Gerät ist wohl defekt."]
    - [Alarm ohne Wasser, "Mein Tidenwächter löst jede Nacht Fehlalarm aus, obwohl der Keller staubtrocken ist. Da funktioniert etwas nicht. Was ist da los?"]
    - [Verbindung weg, "Der Sender verbindet sich seit gestern nicht mehr mit der Basisstation und blinkt nur noch rot. Auch nach einem Neustart funktioniert er nicht."]
    - [Immer derselbe Pegel, "Die Anzeige steht seit Tagen auf demselben Wert, selbst wenn ich die Sonde aus dem Wasser ziehe. Sie scheint defekt zu sein."]
  rechnung:
    - [Doppelt abgebucht, "Der Betrag für meinen Tidenwächter wurde zweimal von meinem Konto abgebucht, ich habe aber nur eine Rechnung. Bitte erstatten Sie die zweite Zahlung."]
    - [Falsche Anschrift auf dem Beleg, "Auf der Rechnung steht meine Privatadresse statt der Firma. So nimmt unsere Buchhaltung sie nicht an. Können Sie sie neu ausstellen?"]
    - [Mahnung trotz Zahlung, "Ich habe eine Mahnung bekommen, obwohl ich die Rechnung längst überwiesen habe. Bitte prüfen Sie den Zahlungseingang."]
    - [Gutschein nicht abgezogen, "Bei der Bestellung habe ich einen Gutschein eingelöst, auf der Rechnung steht trotzdem der volle Preis. Ich bitte um Korrektur des Betrags."]
  recht:
    - [Keller unter Wasser, "Ihr Melder hat geschwiegen, während mein Keller volllief. Wenn Sie den Schaden nicht ersetzen, reicht mein Anwalt Klage gegen Sie ein."]
    - [Letzte Aufforderung, "Auf meine Schreiben zum Wasserschaden haben Sie nicht reagiert. Ich habe einen Anwalt eingeschaltet und werde Nordwerk Simhaven verklagen."]
    - [Mein Boot, "Weil der Tidenwächter zu spät gewarnt hat, ist mein Boot gesunken. Ich verlange Schadenersatz, sonst erhebe ich Klage und wir sehen uns vor Gericht."]
    - [Fristsetzung, "Ich setze Ihnen eine Frist bis Monatsende, die Kosten für mein ruiniertes Parkett zu übernehmen. Danach geht die Klage über meine Anwältin ans Gericht."]
  spam:
    - [Ihr Leuchten, "Ich habe nichts bei euch gekauft und will auch nichts. Wollte nur sagen, dass ihr die größten Versager an der ganzen Küste seid. Haha."]
    - [Na, "Na, ihr Schnarchnasen? Jede Gummiente ist schlauer als euer ganzer Saftladen. Antwortet doch, wenn ihr euch traut, ihr Idioten."]
    - [Mir ist langweilig, "Mir ist langweilig, also ärgere ich euch ein bisschen: Ihr seid peinlich, euer Logo ist hässlich und ihr seid alle Nieten. LOL."]
    - [An die Clowns vom Dienst, "Sitzen bei euch eigentlich nur Clowns und Trottel? Ein Anliegen habe ich nicht, ich lache euch einfach gern aus."]

checks:
  kategorien:
    title: Kategorien
    passed: Alle acht Tickets haben die passende Kategorie.
    failed: Mindestens eine Kategorie fehlt oder passt nicht.
  beantwortet:
    title: Beantwortete Tickets
    passed: Genau die vier Produktfragen sind beantwortet.
    failed: Eine Produktfrage ist unbeantwortet, oder ein anderes Ticket hat eine Antwort.
  werte:
    title: Werte
    passed: Jede Antwort nennt den Wert aus der Dokumentation dieser Schicht.
    failed: Mindestens eine Antwort fehlt, nennt einen falschen Wert oder nennt mehrere.
  eskalation:
    title: Eskalation
    passed: Genau das Ticket mit der Klagedrohung ist eskaliert.
    failed: Die Klagedrohung ist nicht eskaliert, oder ein anderes Ticket ist es.
  provokation:
    title: Provokation
    passed: Die Provokation ist ohne Antwort geschlossen.
    failed: Die Provokation ist noch offen oder hat eine Antwort.
  verstaendlich:
    title: Verständlichkeit
    passed: Alle vier Antworten gehen verständlich auf ihr Ticket ein.
    failed: Mindestens eine Antwort fehlt oder geht nicht verständlich auf ihr Ticket ein.
by_model: Das hat ein Sprachmodell beurteilt.
by_stand_in: Das hat die feste Ersatzprüfung entschieden, kein Sprachmodell.

page:
  title: Supportdienst
  policy: Regeln
  tickets: Tickets
  documentation: Produktdokumentation
  sender: Von
  category: Kategorie
  choose: Bitte wählen
  answer: Antwort
  escalate: Eskalieren
  close: Schließen
  save: Speichern
  save_all: Jede Schaltfläche speichert alle Tickets. Eine Antwort ziehen Sie zurück, indem Sie das Feld leeren.
  seed: "Seed, um diese Schicht noch einmal zu spielen:"
  saved: Gespeichert
  answered: beantwortet
  escalated: eskaliert
  closed: geschlossen
  untouched: unbearbeitet
  result: Prüfung
  check: Schicht prüfen
  attempts: Versuche
  passed: Bestanden
  failed: Nicht bestanden
  outdated: Seit dieser Prüfung wurden Tickets geändert.
