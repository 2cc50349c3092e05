erm:
  map: {size: 72}
  options: {203: 1}
  players:
    - {player: 0, human: true, heroes: [4, 9], resources: [0, 0, 0, 0, 0, 0, 1000]}
    - {player: 1, heroes: [16], resources: [0, 0, 0, 0, 0, 0, 1000]}
  properties:
    HE4:S13: 3
    HE9:S13: 1
    HE16:S13: 2
