scripts: count.qsps
tests:
  - name: each count adds the first three squares
    steps:
      - choose: 1
      - expect: {values: {qsp:total: 14}}
      - choose: 1
    expect:
      values: {qsp:total: 28}
  - name: the mistyped piece is refused
    scripts: faulty/turret.bos
    expect:
      error: {contains: cob-unknown-piece, line: 5}
