unit-limit: 100
self: 1000
frames: 1800
units:
  - {id: 1, count: 1000, script: true}
