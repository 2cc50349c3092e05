script-extensions:
  fidelity: exact
  get: {201: unit.kills-x100, 207: unit.min-id, 203: unit.max-id, 200: unit.my-id, 206: unit.owner-of,
        202: unit.build-percent-left-of, 205: unit.allied-with, 204: unit.is-local}
