format: 1

boards:
  - model: base-9024
    title: Base board of the externally managed ISR 9024, 24 4X SDR ports
    label: {maker: Voltaire}
    kind: base
    i2c: [{chip: 24c02, address: 0x51}, {chip: lm75, address: 0x49}]
    basis:
      documented: [chips.count, chips.ports, chips.vendor_id, chips.device_id, chips.speed, panel.width, panel.leds, leds.sys, leds.ps, buttons]
      observed: [chips.description, chips.guids]
    watts: 45
    chips:
      count: 1
      switch: true
      ports: 24
      vendor_id: 0x0008f1
      device_id: 0x5a06
      revision: 0xa1
      description: ISR9024 Voltaire
      firmware: 1.0.0
      speed: SDR
      mtu: 2048
      data_vls: 8
      guids: {base: 0x0008f10400410000, block: 2}
    panel:
      width: 4X
      ports: [[1, 1], [1, 2], [1, 3], [1, 4], [1, 5], [1, 6], [1, 7], [1, 8], [1, 9], [1, 10], [1, 11], [1, 12],
              [1, 13], [1, 14], [1, 15], [1, 16], [1, 17], [1, 18], [1, 19], [1, 20], [1, 21], [1, 22], [1, 23], [1, 24]]
      leds:
        - {name: physical, color: green, shows: physical-link}
        - {name: logical, color: amber, shows: logical-link}
    heat: {joules_per_kelvin: 450, still_watts_per_kelvin: 0.4, blown_watts_per_kelvin: 2.6, warning_celsius: 65, alarm_celsius: 75, shutdown_celsius: 85}
    leds:
      - {name: sys, color: green, shows: system-good}
      - {name: ps, color: green, shows: supplies}
      - {name: sm, color: green, shows: sm-running}
    buttons:
      - {name: reset, holds: [{at_least: 2s, resets: management}, {at_least: 6s, resets: chassis}]}

  - model: base-9024-M
    like: base-9024
    title: Base board of the internally managed ISR 9024, 24 4X SDR ports
    chips: {managed: 1}

  - model: base-9024-12X
    like: base-9024
    title: Base board of the externally managed ISR 9024, eight 12X SDR ports
    basis: {observed: []}
    chips: {device_id: 0x5a0c}
    panel:
      width: 12X
      ports: [[1, 1], [1, 4], [1, 7], [1, 10], [1, 13], [1, 16], [1, 19], [1, 22]]

  - model: base-9024-12X-M
    like: base-9024-12X
    title: Base board of the internally managed ISR 9024, eight 12X SDR ports
    chips: {managed: 1}

  - model: base-9024S
    like: base-9024
    title: Base board of the ISR 9024S
    basis:
      documented: [chips.count, chips.ports, chips.vendor_id, chips.speed, panel.width, panel.leds, leds.ps, leds.sm, leds.power, leds.info]
      observed: [chips.guids]
    chips: {description: ISR9024S Voltaire}
    heat: {blown_watts_per_kelvin: 6}
    leds:
      - {name: sys, color: green, shows: system-good}
      - {name: ps, color: green, shows: supplies}
      - {name: sm, color: green, shows: sm-running}
      - {name: power, color: green, shows: power-good}
      - {name: info, color: green, shows: beacon}

  - model: base-9024S-M
    like: base-9024S
    title: Base board of the ISR 9024S-M
    basis: {observed: [chips.guids, chips.description]}
    chips: {description: ISR9024S-M Voltaire, managed: 1}

  - model: base-9024D
    like: base-9024S
    title: Base board of the ISR 9024D
    basis: {observed: [chips.guids, chips.description, chips.device_id, chips.managed]}
    watts: 52
    heat: {joules_per_kelvin: 550}
    chips: {device_id: 0x5a30, description: ISR9024D Voltaire, speed: DDR}

  - model: base-9024D-M
    like: base-9024D
    title: Base board of the ISR 9024D-M
    watts: 51
    chips: {device_id: 0x5a31, description: ISR9024D-M Voltaire, managed: 1}

  - model: card-9024
    title: Management card of the ISR 9024 family
    label: {maker: Voltaire}
    kind: management
    i2c: [{chip: 24c02, address: 0x51}]
    basis: {documented: [serial, jacks]}
    watts: 12
    serial: true
    jacks:
      - {name: eth, medium: ethernet, management: true}
    leds:
      - {name: eth/link, color: green, shows: jack-link, of: eth}
      - {name: eth/activity, color: amber, shows: jack-activity, of: eth}

  - model: PSU-9024
    title: Power supply of the ISR 9024 family
    label: {maker: Voltaire}
    kind: psu
    i2c: [{chip: 24c02, address: 0x51}, {chip: pmbus, address: 0x58}]
    supply_watts: 100
    leds:
      - {name: ac, color: green, shows: ac-present}
      - {name: dc, color: green, shows: dc-present}

  - model: FAN-9024
    title: Fan unit of the ISR 9024 S/D
    label: {maker: Voltaire}
    kind: fan
    i2c: [{chip: 24c02, address: 0x51}, {chip: max31790, address: 0x2f}]
    basis: {documented: [fans.count, leds]}
    watts: 6
    fans: {count: 2, max_rpm: 12000}
    leds:
      - {name: status, color: green, shows: fan-status}

chassis:
  - model: isr9024
    title: Voltaire ISR 9024, 24 SDR ports, externally managed
    label: {maker: Voltaire}
    product: ISR 9024
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20},
          {chip: pca9548, address: 0x70}]
    basis: {documented: [slots]}
    adapter: HCA-400
    slots:
      - {kind: base, accepts: [base-9024], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-9024]}

  - model: isr9024-m
    title: Voltaire ISR 9024, 24 SDR ports, internally managed
    label: {maker: Voltaire}
    product: ISR 9024
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20},
          {chip: pca9548, address: 0x70}]
    basis: {documented: [slots]}
    adapter: HCA-400
    slots:
      - {kind: base, accepts: [base-9024-M], fixed: true}
      - {name: card, kind: management, accepts: [card-9024], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-9024]}

  - model: isr9024-12x
    title: Voltaire ISR 9024, eight 12X SDR ports, externally managed
    label: {maker: Voltaire}
    product: ISR 9024
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20},
          {chip: pca9548, address: 0x70}]
    basis: {documented: [slots]}
    adapter: HCA-400
    slots:
      - {kind: base, accepts: [base-9024-12X], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-9024]}

  - model: isr9024-12x-m
    title: Voltaire ISR 9024, eight 12X SDR ports, internally managed
    label: {maker: Voltaire}
    product: ISR 9024
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20},
          {chip: pca9548, address: 0x70}]
    basis: {documented: [slots]}
    adapter: HCA-400
    slots:
      - {kind: base, accepts: [base-9024-12X-M], fixed: true}
      - {name: card, kind: management, accepts: [card-9024], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-9024]}

  - model: isr9024s
    title: Voltaire ISR 9024S, 24 SDR ports, externally managed
    label: {maker: Voltaire}
    product: ISR 9024S
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20},
          {chip: pca9548, address: 0x70}]
    basis: {documented: [slots]}
    adapter: HCA-400
    slots:
      - {kind: base, accepts: [base-9024S], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-9024]}
      - {name: fan, kind: fan, accepts: [FAN-9024]}

  - model: isr9024s-m
    title: Voltaire ISR 9024S-M, 24 SDR ports, internally managed
    label: {maker: Voltaire}
    product: ISR 9024S-M
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20},
          {chip: pca9548, address: 0x70}]
    basis: {documented: [slots]}
    adapter: HCA-400
    slots:
      - {kind: base, accepts: [base-9024S-M], fixed: true}
      - {name: card, kind: management, accepts: [card-9024], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-9024]}
      - {name: fan, kind: fan, accepts: [FAN-9024]}

  - model: isr9024d
    title: Voltaire ISR 9024D, 24 DDR ports, externally managed
    label: {maker: Voltaire}
    product: ISR 9024D
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20},
          {chip: pca9548, address: 0x70}]
    basis: {documented: [slots]}
    adapter: Mellanox-PCIe-DDR
    slots:
      - {kind: base, accepts: [base-9024D], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-9024]}
      - {name: fan, kind: fan, accepts: [FAN-9024]}

  - model: isr9024d-m
    title: Voltaire ISR 9024D-M, 24 DDR ports, internally managed
    label: {maker: Voltaire}
    product: ISR 9024D-M
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20},
          {chip: pca9548, address: 0x70}]
    basis: {documented: [slots]}
    adapter: Mellanox-PCIe-DDR
    slots:
      - {kind: base, accepts: [base-9024D-M], fixed: true}
      - {name: card, kind: management, accepts: [card-9024], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-9024]}
      - {name: fan, kind: fan, accepts: [FAN-9024]}
