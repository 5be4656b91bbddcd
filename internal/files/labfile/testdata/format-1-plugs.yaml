format: 1
base: sb7790
cables:
  sw1/1: {to: h1, kind: optical, warmer: [16, -2.5]}
