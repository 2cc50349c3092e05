scripts: forge.erm
world: world.yaml
tests:
  - name: a hero who pays gains attack, once
    steps:
      - fire: OB63/39
      - choose: 1
      - fire: OB63/39
    expect:
      contains: nothing more for you
      values: {"erm:OW:R0/6": 700, "erm:HE5:F": 3}

  - name: a poor hero is not asked
    set: {"erm:OW:R0/6": 499}
    steps:
      - fire: OB63/39
    expect:
      text: Come back with 500 gold.
