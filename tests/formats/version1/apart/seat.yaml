erm:
  players:
    - {player: 3, human: true}
