scripts: buy.wolf
tests:
  - name: a potion costs 50 gold
    set: {wolf:V0: 120}
    steps:
      - choose: 1
    expect:
      values: {wolf:V0: 70, wolf:V1: 1}

  - name: an empty purse buys nothing
    steps:
      - keys: confirm
    expect:
      contains: cannot afford
      values: {wolf:V1: 0}
