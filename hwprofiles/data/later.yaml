format: 1

# Voltaire's later models. The directors' device IDs, wiring and labels are those that ibnetdiscover knows.
boards:
  - model: sLB-2024
    like: sLB-24D
    title: Line board of the ISR 2004 and 2012, 24 4X DDR ports
    basis:
      documented: [chips.count, chips.ports, chips.vendor_id, chips.device_id, panel.ports]
      observed: [chips.description, chips.guids]
    chips: {device_id: 0x5a38, description: ISR2012/ISR2004 Voltaire sLB-2024}
    panel:
      ports: [[2, 13], [2, 14], [2, 15], [2, 16], [2, 17], [2, 18], [2, 19], [2, 20], [2, 21], [2, 22], [2, 23], [2, 24],
              [1, 13], [1, 14], [1, 15], [1, 16], [1, 17], [1, 18], [1, 19], [1, 20], [1, 21], [1, 22], [1, 23], [1, 24]]

  - model: sFB-2012
    like: sFB-12D
    title: Fabric board of the ISR 2012
    basis: {documented: [chips.count, chips.ports, chips.vendor_id, chips.device_id], observed: [chips.description, chips.guids]}
    chips: {device_id: 0x5a37, description: ISR2012 Voltaire sFB-2012}

  - model: sFB-2004
    like: sFB-4D
    title: Fabric board of the ISR 2004
    basis: {documented: [chips.count, chips.ports, chips.vendor_id, chips.device_id]}
    chips: {device_id: 0x5a40, description: ISR2004 Voltaire sFB-2004}

  - model: base-4036
    like: base-9024D-M
    title: Base board of the Grid Director 4036, 36 4X QDR ports
    basis: {documented: [], observed: [chips.ports, chips.vendor_id, chips.device_id, chips.description, chips.speed, chips.managed]}
    watts: 110
    chips:
      ports: 36
      device_id: 0x5a5a
      revision: 0xa0
      description: Voltaire 4036
      firmware: 7.4.0
      speed: QDR
      mtu: 4096
      extended_counters: true
      guids: {base: 0x0008f10500100000}
    panel: {ports: null, sockets: 36}
    heat: {joules_per_kelvin: 1100, still_watts_per_kelvin: 0.85, blown_watts_per_kelvin: 13}

  - {model: card-4036, like: card-9024, title: Management card of the Grid Director 4036, basis: {documented: []}}
  - {model: PSU-4036, like: PSU-9024, title: Power supply of the Grid Director 4036, supply_watts: 250}
  - {model: FAN-4036, like: FAN-9024, title: Fan unit of the Grid Director 4036, basis: {documented: []}, watts: 15}

chassis:
  - model: isr2012
    like: isr9288-ddr
    title: Voltaire ISR 2012, 288 DDR ports
    product: ISR 2012
    basis: {documented: [slots.fabric, slots.line, wiring]}
    slots:
      - {name: smb, count: 2, kind: management, accepts: [sMB, sMB-hi-mem]}
      - {name: sctrl, kind: control, accepts: [sCTRL]}
      - {name: fabric, count: 4, kind: fabric, accepts: [sFB-2012]}
      - {name: line, count: 12, kind: line, accepts: [sLB-2024, sRBD]}
      - {name: psu, count: 5, kind: psu, accepts: [sPSU]}
      - {name: sfu4, kind: fan, accepts: [sFU-4]}
      - {name: sfu8, kind: fan, accepts: [sFU-8]}

  - model: isr2004
    like: isr9096-ddr
    title: Voltaire ISR 2004, 96 DDR ports
    product: ISR 2004
    basis: {documented: [slots.fabric, slots.line, wiring]}
    slots:
      - {name: smb, count: 2, kind: management, accepts: [sMB]}
      - {name: sctrl, kind: control, accepts: [sCTRL]}
      - {name: fabric, count: 4, kind: fabric, accepts: [sFB-2004]}
      - {name: line, count: 4, kind: line, accepts: [sLB-2024, sRBD]}
      - {name: psu, count: 4, kind: psu, accepts: [sPSU]}
      - {name: sfu8, kind: fan, accepts: [sFU-8-9096]}

  - model: gd4036
    like: isr9024d-m
    title: Voltaire Grid Director 4036, 36 QDR ports
    product: "4036"
    basis: {documented: []}
    adapter: ConnectX-QDR
    slots:
      - {kind: base, accepts: [base-4036], fixed: true}
      - {name: card, kind: management, accepts: [card-4036], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-4036]}
      - {name: fan, kind: fan, accepts: [FAN-4036]}
