scripts: scripts/tower.bos
tests:
  - name: a quarter turn takes half a second
    steps:
      - call: AimPrimary(16384, 0)
      - frames: 8
      - expect: {values: {cob:turret.y-angle: 8736}}
      - frames: 9
    expect:
      text: "1"
      values: {cob:turret.y-angle: 16384}

  - name: a veteran turns twice as fast
    world: {units: [{id: 1, kills: 5}]}
    steps:
      - fire: AimPrimary(16384, 0)
      - frames: 8
    expect:
      values: {cob:turret.y-angle: 16384}

  - name: the barrels take turns
    steps:
      - fire: FirePrimary
      - fire: FirePrimary
    expect:
      values: {cob:shots: 2}
      commands: [[move-now, 1, barrel1], [move-now, 1, barrel2]]
