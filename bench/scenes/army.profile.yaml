script-extensions:
  get: [unit.my-id]
