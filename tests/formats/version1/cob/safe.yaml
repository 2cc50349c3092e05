script-extensions:
  fidelity: safe
  get: {41: unit.kills-x100, 47: unit.min-id, 43: unit.max-id, 40: unit.my-id, 46: unit.owner-of,
        42: unit.build-percent-left-of, 45: unit.allied-with, 44: unit.is-local}
