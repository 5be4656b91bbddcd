format: 1
base: sb7790
regroup: true
chassis:
  sw1: {board_rise: 40}
  sw2:
    model: isr2004
    slots:
      line1: {rise: 12.5}
cables:
  sw1/1: {to: h1, serial: MT2104FT01234, kind: optical, meters: 30, vendor: Acme, part: AOC-30}
