erm:
  players: [{player: 0, human: true}, {player: 1, human: true}, {player: 2}]
  properties: {OW:G1: 0}
