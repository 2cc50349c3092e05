scripts: room.qsps
tests:
  - name: a wall stops the hero
    steps:
      - choose: 1
    expect:
      contains: A wall stops you.
      values: {qsp:x: 1, qsp:y: 1}
  - name: the hero walks to a coin and takes it
    steps:
      - choose: 4
      - choose: 2
    expect:
      contains: "#.@.#...#"
      values: {qsp:gold: 1, "qsp:$curobjs[0]": Gold coin, "qsp:$tile[2,2]": .}
