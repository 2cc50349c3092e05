scripts: [mine.erm, tavern.qsps, guard.bos, wager.wolf]
options:
  link:
    - erm:v1=qsp:gold
    - erm:v1=wolf:V0
    - erm:v1=cob:gold
    - erm:flag1=qsp:gate
    - erm:flag1=wolf:V1
    - erm:flag1=cob:gate
tests:
  - name: each dialect sees what the one before it wrote
    set: {cob:gold: 5}
    expect:
      contains:
        - ERM finds 5 gold and the gate at 0
        - QSP finds 105 gold and the gate at 1
        - WOLF finds 60 gold and the gate at 1
      values: {erm:v1: 120, qsp:gold: 120, wolf:V0: 120, cob:gold: 120, erm:flag1: false, qsp:gate: 0, cob:gate: 0}
