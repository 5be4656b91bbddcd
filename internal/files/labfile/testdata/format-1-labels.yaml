format: 1
base: qm9790
chassis:
  sw1: {part: 920-9B210-00FN-0M0, product: Gorilla, chip: {psid: MT_0000000577}}
hosts:
  h1: {psid: MT_0000000838}
