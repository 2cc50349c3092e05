unit-limit: 1000
self: 10000
frames: 300
get: {CURRENT_SPEED: 183500, MAX_SPEED: 183500}
units:
  - {id: 1, count: 10000, script: true}
