erm:
  day: 9
  hero: 5
  position: [10, 11, 1]
  map: {size: 72, underground: true}
  options: {203: 4}
  players:
    - {player: 1, team: 4, heroes: [7]}
    - {player: 2, human: true, team: 6, heroes: [5], resources: [20, 11]}
    - {player: 5}
  properties:
    HE5:F: [2, 3, 4, 5]
    HE5:B0: Orrin
