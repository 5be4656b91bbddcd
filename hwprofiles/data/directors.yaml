format: 1

boards:
  - model: sLB-24
    title: Line board, 24 4X SDR ports
    kind: line
    basis:
      documented: [chips.count, chips.ports, chips.vendor_id, chips.device_id, panel, leds.power, leds.info]
      observed: [chips.description, chips.guids]
    watts: 70
    latch: true
    chips:
      count: 2
      switch: true
      ports: 24
      vendor_id: 0x0008f1
      device_id: 0x5a09
      revision: 0xa1
      description: ISR9288/ISR9096 Voltaire sLB-24
      firmware: 1.0.0
      speed: SDR
      mtu: 2048
      data_vls: 8
      guids: {base: 0x0008f104003f0000, block: 2}
    panel:
      width: 4X
      ports: [[1, 19], [1, 20], [1, 21], [1, 15], [1, 14], [1, 13], [2, 19], [2, 20], [2, 21], [2, 15], [2, 14], [2, 13],
              [1, 22], [1, 23], [1, 24], [1, 18], [1, 17], [1, 16], [2, 22], [2, 23], [2, 24], [2, 18], [2, 17], [2, 16]]
      leds:
        - {name: physical, color: green, shows: physical-link}
        - {name: logical, color: amber, shows: logical-link}
    heat: {joules_per_kelvin: 600, still_watts_per_kelvin: 0.6, blown_watts_per_kelvin: 6.5, warning_celsius: 65, alarm_celsius: 75, shutdown_celsius: 85}
    leds: &board-leds
      - {name: power, color: green, shows: power-good}
      - {name: info, color: green, shows: beacon}
      - {name: hot-swap, color: blue, shows: released}

  - model: sFB-12
    title: Fabric board of the ISR 9288, SDR
    kind: fabric
    basis:
      documented: [latch, chips.count, chips.ports, chips.vendor_id, chips.device_id, leds.power, leds.info]
      observed: [chips.guids]
    watts: 100
    latch: true
    chips:
      count: 3
      switch: true
      ports: 24
      vendor_id: 0x0008f1
      device_id: 0x5a08
      revision: 0xa1
      description: ISR9288 Voltaire sFB-12
      firmware: 1.0.0
      speed: SDR
      mtu: 2048
      data_vls: 8
      managed: 1
      guids: {base: 0x0008f10400400000, block: 4, offset: 1}
    heat: {joules_per_kelvin: 900, still_watts_per_kelvin: 0.9, blown_watts_per_kelvin: 9, warning_celsius: 65, alarm_celsius: 75, shutdown_celsius: 85}
    leds: *board-leds

  - model: sMB
    title: Management board
    kind: management
    basis: {documented: [leds.power, leds.info]}
    watts: 25
    latch: true
    heat: {joules_per_kelvin: 300, still_watts_per_kelvin: 0.45, blown_watts_per_kelvin: 3, warning_celsius: 65, alarm_celsius: 75, shutdown_celsius: 85}
    leds: *board-leds

  - model: sCTRL
    title: Control board with the serial and Ethernet ports
    kind: control
    basis: {documented: [leds.cm1, leds.cm2, buttons]}
    watts: 5
    leds:
      - {name: cm1, color: green, shows: card-active, of: smb1}
      - {name: cm2, color: green, shows: card-active, of: smb2}
    buttons: &chassis-reset
      - {name: reset, holds: [{at_least: 0s, resets: chassis}]}

  - model: sPSU
    title: Power supply of the directors
    kind: psu
    basis: {documented: [leds]}
    supply_watts: 600
    leds:
      - {name: ac, color: green, shows: ac-present}
      - {name: dc, color: green, shows: dc-present}

  - model: sFU-8
    title: Horizontal fan unit
    kind: fan
    basis: {documented: [fans.count, leds, buttons]}
    watts: 120
    fans: {count: 8, max_rpm: 6000}
    leds:
      - {name: temp, color: amber, shows: over-temperature}
      - {name: sfu4, color: amber, shows: fan-failed, of: sfu4}
      - {name: sfu8, color: amber, shows: fan-failed, of: sfu8}
    buttons: *chassis-reset

  - model: sFU-4
    title: Vertical fan unit
    kind: fan
    basis: {documented: [fans.count]}
    watts: 60
    fans: {count: 4, max_rpm: 6000}

chassis:
  - model: isr9288
    title: Voltaire ISR 9288, 288 SDR ports
    product: ISR 9288
    basis: {documented: [slots, wiring]}
    adapter: HCA-400
    slots:
      - {name: smb, count: 2, kind: management, accepts: [sMB]}
      - {name: sctrl, kind: control, accepts: [sCTRL]}
      - {name: fabric, count: 4, kind: fabric, accepts: [sFB-12]}
      - {name: line, count: 12, kind: line, accepts: [sLB-24]}
      - {name: psu, count: 5, kind: psu, accepts: [sPSU]}
      - {name: sfu4, kind: fan, accepts: [sFU-4]}
      - {name: sfu8, kind: fan, accepts: [sFU-8]}
    wiring:
      - for: {L: 12, c: 2, S: 4, k: 3}
        from: "line{L}/chip{c}/{3*(S-1)+k}"
        to: "fabric{S}/chip{k}/{2*(L-1)+c}"
