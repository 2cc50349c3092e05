scripts: .
tests:
  - name: the map uses up every stock
    expect:
      contains: grass 46, forest 24, hill 14, water 12

  - name: and so does any other seed
    seed: 7
    expect:
      values: {wolf:V0: 46, wolf:V3: 12, "wolf:cdb[stock:0:left]": 0}
