name: chat-qualitaet
dimensions:
  - name: gut_bearbeitet
    question: Wurde das Anliegen gut und professionell bearbeitet?
    scale: yes-no
