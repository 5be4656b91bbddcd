format: 1

boards:
  - model: sLB-24
    title: Line board, 24 4X SDR ports
    label: {maker: Voltaire}
    kind: line
    i2c: [{chip: 24c02, address: 0x51}, {chip: lm75, address: 0x49}]
    basis:
      documented: [chips.count, chips.ports, chips.vendor_id, chips.device_id, chips.speed, panel, leds.power, leds.info]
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
    leds:
      - {name: power, color: green, shows: power-good}
      - {name: info, color: green, shows: beacon}
      - {name: hot-swap, color: blue, shows: released}

  - model: sLB-24D
    like: sLB-24
    title: Line board, 24 4X DDR ports
    watts: 80
    chips: {device_id: 0x5a34, description: ISR9288/ISR9096 Voltaire sLB-24D, speed: DDR}
    heat: {blown_watts_per_kelvin: 7.5}

  - model: sLB-8
    like: sLB-24
    title: Line board, eight 12X SDR ports
    basis: {observed: []}
    chips: {device_id: 0x5a0d, description: ISR9288/ISR9096 Voltaire sLB-8}
    panel:
      width: 12X
      ports: [[1, 19], [1, 13], [2, 19], [2, 13], [1, 22], [1, 16], [2, 22], [2, 16]]

  - model: sFB-12
    title: Fabric board of the ISR 9288, SDR
    label: {maker: Voltaire}
    kind: fabric
    i2c: [{chip: 24c02, address: 0x51}, {chip: lm75, address: 0x49}]
    basis:
      documented: [latch, chips.count, chips.ports, chips.vendor_id, chips.device_id, chips.speed, leds.power, leds.info, leds.physical, leds.logical]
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
    leds:
      - {name: power, color: green, shows: power-good}
      - {name: info, color: green, shows: beacon}
      - {name: hot-swap, color: blue, shows: released}
      - {name: physical, color: green, shows: physical-link, each: line}
      - {name: logical, color: amber, shows: logical-link, each: line}

  - model: sFB-12D
    like: sFB-12
    title: Fabric board of the ISR 9288, DDR
    basis: {observed: [chips.guids, chips.description]}
    watts: 115
    chips: {device_id: 0x5a32, description: ISR9288 Voltaire sFB-12D, speed: DDR}
    heat: {blown_watts_per_kelvin: 10.5}

  - model: sFB-4
    like: sFB-12
    title: Fabric board of the ISR 9096, SDR
    basis: {documented: [latch, chips.count, chips.ports, chips.vendor_id, chips.device_id, chips.speed], observed: []}
    watts: 35
    chips: {count: 1, device_id: 0x5a0b, description: ISR9096 Voltaire sFB-4}
    heat: {joules_per_kelvin: 350, still_watts_per_kelvin: 0.35, blown_watts_per_kelvin: 3.4}

  - model: sFB-4D
    like: sFB-4
    title: Fabric board of the ISR 9096, DDR
    watts: 40
    chips: {device_id: 0x5a33, description: ISR9096 Voltaire sFB-4D, speed: DDR}
    heat: {blown_watts_per_kelvin: 3.9}

  - model: sMB
    title: Management board
    label: {maker: Voltaire}
    kind: management
    i2c: [{chip: 24c02, address: 0x51}, {chip: lm75, address: 0x49}]
    basis: {documented: [leds.power, leds.info]}
    watts: 25
    latch: true
    heat: {joules_per_kelvin: 300, still_watts_per_kelvin: 0.45, blown_watts_per_kelvin: 3, warning_celsius: 65, alarm_celsius: 75, shutdown_celsius: 85}
    leds:
      - {name: power, color: green, shows: power-good}
      - {name: info, color: green, shows: beacon}
      - {name: hot-swap, color: blue, shows: released}
      - {name: active, color: green, shows: card-active}
      - {name: sm, color: green, shows: sm-running}

  - model: sMB-hi-mem
    like: sMB
    title: Management board with more memory, for the ISR 9288
    watts: 27

  - model: sCTRL
    title: Control board with the serial and Ethernet ports
    label: {maker: Voltaire}
    kind: control
    i2c: [{chip: 24c02, address: 0x51}]
    basis: {documented: [leds, buttons, jacks, serial]}
    watts: 5
    serial: true
    jacks:
      - {name: eth1, medium: ethernet, management: true}
      - {name: eth2, medium: ethernet, management: true}
    leds:
      - {name: cm1, color: green, shows: card-active, of: smb1}
      - {name: cm2, color: green, shows: card-active, of: smb2}
      - {name: eth1/link, color: green, shows: jack-link, of: eth1}
      - {name: eth1/activity, color: amber, shows: jack-activity, of: eth1}
      - {name: eth2/link, color: green, shows: jack-link, of: eth2}
      - {name: eth2/activity, color: amber, shows: jack-activity, of: eth2}
    buttons:
      - {name: reset, holds: [{at_least: 0s, resets: chassis}]}

  - model: sPSU
    title: Power supply of the directors
    label: {maker: Voltaire}
    kind: psu
    i2c: [{chip: 24c02, address: 0x51}, {chip: pmbus, address: 0x58}]
    basis: {documented: [leds]}
    supply_watts: 600
    leds:
      - {name: ac, color: green, shows: ac-present}
      - {name: dc, color: green, shows: dc-present}

  - model: sFU-8
    title: Horizontal fan unit
    label: {maker: Voltaire}
    kind: fan
    i2c: [{chip: 24c02, address: 0x51}, {chip: max31790, address: 0x2f}]
    basis: {documented: [fans.count, leds, buttons]}
    watts: 120
    fans: {count: 8, max_rpm: 6000}
    leds:
      - {name: temp, color: amber, shows: over-temperature}
      - {name: sfu4, color: amber, shows: fan-failed, of: sfu4}
      - {name: sfu8, color: amber, shows: fan-failed, of: sfu8}
    buttons:
      - {name: reset, holds: [{at_least: 0s, resets: chassis}]}

  - model: sFU-8-9096
    like: sFU-8
    title: Horizontal fan unit of the ISR 9096, which has no vertical one
    basis: {documented: []}
    watts: 80
    leds:
      - {name: temp, color: amber, shows: over-temperature}
      - {name: sfu8, color: amber, shows: fan-failed, of: sfu8}

  - model: sFU-4
    title: Vertical fan unit
    label: {maker: Voltaire}
    kind: fan
    i2c: [{chip: 24c02, address: 0x51}, {chip: max31790, address: 0x2f}]
    basis: {documented: [fans.count]}
    watts: 60
    fans: {count: 4, max_rpm: 6000}

  - model: sRBD
    title: Drawer for three router blades
    label: {maker: Voltaire}
    kind: drawer
    i2c: [{chip: 24c02, address: 0x51}]
    basis: {documented: [bays]}
    watts: 5
    latch: true
    bays: {name: blade, count: 3, kind: router, accepts: [IPR, FCR]}
    leds:
      - {name: power, color: green, shows: power-good}
      - {name: info, color: green, shows: beacon}
      - {name: hot-swap, color: blue, shows: released}

  - model: IPR
    title: IP router blade, four Gigabit Ethernet ports
    label: {maker: Voltaire}
    kind: router
    basis: {documented: [chips.ports, chips.vendor_id, chips.device_id, jacks, leds]}
    watts: 22
    chips:
      count: 1
      ports: 2
      vendor_id: 0x0008f1
      device_id: 0x5a01
      revision: 0xa1
      description: Voltaire IB-to-TCP/IP Router
      firmware: 3.5.0
      speed: SDR
      mtu: 2048
      data_vls: 8
      guids: {base: 0x0008f10400420000, block: 4}
    heat: {joules_per_kelvin: 200, still_watts_per_kelvin: 0.25, blown_watts_per_kelvin: 2.2, warning_celsius: 65, alarm_celsius: 75, shutdown_celsius: 85}
    jacks:
      - {name: et1, medium: ethernet}
      - {name: et2, medium: ethernet}
      - {name: et3, medium: ethernet}
      - {name: et4, medium: ethernet}
      - {name: mgmt, medium: ethernet}
    leds:
      - {name: et1/link, color: green, shows: jack-link, of: et1}
      - {name: et2/link, color: green, shows: jack-link, of: et2}
      - {name: et3/link, color: green, shows: jack-link, of: et3}
      - {name: et4/link, color: green, shows: jack-link, of: et4}
      - {name: mgmt/link, color: green, shows: jack-link, of: mgmt}
      - {name: ib1, color: green, shows: link-activity, port: 1}
      - {name: ib2, color: green, shows: link-activity, port: 2}
      - {name: sys, color: green, shows: ready}

  - model: FCR
    like: IPR
    title: Fibre Channel router blade, four 1/2 Gb/s ports
    chips: {device_id: 0x5a00, description: Voltaire IB-to-FC Router}
    jacks:
      - {name: fc1, medium: fibre-channel}
      - {name: fc2, medium: fibre-channel}
      - {name: fc3, medium: fibre-channel}
      - {name: fc4, medium: fibre-channel}
      - {name: mgmt, medium: ethernet}
    leds:
      - {name: fc1/link, color: green, shows: jack-link, of: fc1}
      - {name: fc2/link, color: green, shows: jack-link, of: fc2}
      - {name: fc3/link, color: green, shows: jack-link, of: fc3}
      - {name: fc4/link, color: green, shows: jack-link, of: fc4}
      - {name: mgmt/link, color: green, shows: jack-link, of: mgmt}
      - {name: ib1, color: green, shows: link-activity, port: 1}
      - {name: ib2, color: green, shows: link-activity, port: 2}
      - {name: sys, color: green, shows: ready}

chassis:
  - model: isr9288
    title: Voltaire ISR 9288, 288 SDR ports
    label: {maker: Voltaire}
    product: ISR 9288
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20}, {chip: pca9555, address: 0x21},
          {chip: pca9548, address: 0x70}, {chip: pca9548, address: 0x71}, {chip: pca9548, address: 0x72}, {chip: pca9548, address: 0x73}]
    basis: {documented: [slots, wiring, one_speed, most_drawers]}
    one_speed: true
    most_drawers: 11
    adapter: HCA-400
    slots:
      - {name: smb, count: 2, kind: management, accepts: [sMB, sMB-hi-mem]}
      - {name: sctrl, kind: control, accepts: [sCTRL]}
      - {name: fabric, count: 4, kind: fabric, accepts: [sFB-12, sFB-12D]}
      - {name: line, count: 12, kind: line, accepts: [sLB-24, sLB-24D, sLB-8, sRBD]}
      - {name: psu, count: 5, kind: psu, accepts: [sPSU]}
      - {name: sfu4, kind: fan, accepts: [sFU-4]}
      - {name: sfu8, kind: fan, accepts: [sFU-8]}
    wiring:
      - for: {L: 12, c: 2, S: 4, k: 3}
        from: "line{L}/chip{c}/{3*(S-1)+k}"
        to: "fabric{S}/chip{k}/{2*(L-1)+c}"
      - for: {L: 12, b: 3, p: 2}
        from: "line{L}/blade{b}/chip1/{p}"
        to: "fabric{3*p-2}/chip{4-b}/{2*(L-1)+p}"

  - model: isr9288-ddr
    like: isr9288
    title: Voltaire ISR 9288, 288 DDR ports
    adapter: Mellanox-PCIe-DDR
    slots:
      - {name: smb, count: 2, kind: management, accepts: [sMB, sMB-hi-mem]}
      - {name: sctrl, kind: control, accepts: [sCTRL]}
      - {name: fabric, count: 4, kind: fabric, accepts: [sFB-12D, sFB-12]}
      - {name: line, count: 12, kind: line, accepts: [sLB-24D, sLB-24, sLB-8, sRBD]}
      - {name: psu, count: 5, kind: psu, accepts: [sPSU]}
      - {name: sfu4, kind: fan, accepts: [sFU-4]}
      - {name: sfu8, kind: fan, accepts: [sFU-8]}

  - model: isr9096
    title: Voltaire ISR 9096, 96 SDR ports
    label: {maker: Voltaire}
    product: ISR 9096
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20},
          {chip: pca9548, address: 0x70}, {chip: pca9548, address: 0x71}]
    basis: {documented: [slots.smb, slots.sctrl, slots.fabric, slots.line, slots.psu, wiring, one_speed]}
    one_speed: true
    adapter: HCA-400
    slots:
      - {name: smb, count: 2, kind: management, accepts: [sMB]}
      - {name: sctrl, kind: control, accepts: [sCTRL]}
      - {name: fabric, count: 4, kind: fabric, accepts: [sFB-4, sFB-4D]}
      - {name: line, count: 4, kind: line, accepts: [sLB-24, sLB-24D, sLB-8, sRBD]}
      - {name: psu, count: 4, kind: psu, accepts: [sPSU]}
      - {name: sfu8, kind: fan, accepts: [sFU-8-9096]}
    wiring:
      - for: {L: 4, c: 2, S: 4, k: 3}
        from: "line{L}/chip{c}/{3*(S-1)+k}"
        to: "fabric{S}/chip1/{6*(L-1)+3*(c-1)+k}"
      - for: {L: 4, b: 3, p: 2}
        from: "line{L}/blade{b}/chip1/{p}"
        to: "fabric{3*p-2}/chip1/{6*(L-1)+3*(p-1)+4-b}"

  - model: isr9096-ddr
    like: isr9096
    title: Voltaire ISR 9096, 96 DDR ports
    adapter: Mellanox-PCIe-DDR
    slots:
      - {name: smb, count: 2, kind: management, accepts: [sMB]}
      - {name: sctrl, kind: control, accepts: [sCTRL]}
      - {name: fabric, count: 4, kind: fabric, accepts: [sFB-4D, sFB-4]}
      - {name: line, count: 4, kind: line, accepts: [sLB-24D, sLB-24, sLB-8, sRBD]}
      - {name: psu, count: 4, kind: psu, accepts: [sPSU]}
      - {name: sfu8, kind: fan, accepts: [sFU-8-9096]}
