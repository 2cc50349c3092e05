scripts: .
world: world.yaml
tests:
  - name: rent comes on Mondays, to humans and to the AI
    steps:
      - days: 8
    expect:
      contains: "Day 8: your estates bring in 1000 gold."
      values: {"erm:OW:R0/6": 3000, "erm:OW:R1/6": 2000}

  - name: nothing happens with the option off
    set: {"erm:UN:P203": 0}
    steps:
      - days: 8
    expect:
      values: {"erm:OW:R0/6": 1000}
