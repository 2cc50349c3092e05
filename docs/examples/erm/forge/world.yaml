erm:
  hero: 5
  properties:
    OW:R0/6: 1200
    HE5:F: [2, 2, 1, 1]
