scripts: travel.qsps
tests:
  - name: a ruin pays once
    steps:
      - click: 1
      - click: 2
      - click: 1
    expect:
      contains: An empty ruin.
      values: {qsp:coins: 26}
  - name: the map ends at its edge
    set: {qsp:y: 4}
    expect:
      contains: South
      lacks: North</a>
