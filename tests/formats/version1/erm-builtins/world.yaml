erm:
  day: 10
  players:
    - {player: 0}
    - {player: 3, human: true}
