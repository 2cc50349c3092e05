units:
  - {id: 1, kills: 7}
