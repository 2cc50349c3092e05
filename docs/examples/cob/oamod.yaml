script-extensions:
  get: [unit.kills-x100, unit.allied-with]
