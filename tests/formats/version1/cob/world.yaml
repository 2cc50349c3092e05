unit-limit: 5
game: multiplayer
self: 12
frames: 14
players:
  - {player: 0, range: 2, local: true, allies: [3]}
  - {player: 3, range: 0, allies: [6]}
  - {player: 6, range: 4, local: true}
get: {UNIT_HEIGHT: 1234, 600: 56}
units:
  - {id: 12, kills: 3, health: 75, x: 101, y: 102, z: 103, heading: 104, build-percent-left: 9, get: {MAX_SPEED: 98304}}
  - {id: 4, kills: 7, health: 41, x: -201, y: 202, z: -203, heading: -204, build-percent-left: 30, script: true}
  - {id: 5, alive: false, build-percent-left: 60, x: 301}
  - {id: 22, kills: 8, health: 52, x: 401, y: 402, z: 403, heading: 404, get: {HEALTH: 13}, script: true}
