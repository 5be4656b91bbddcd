format: 1

boards:
  - model: HP-4X-DDR
    title: HP 4X DDR switch module, 16 downlinks and 8 uplinks
    kind: line
    label: {maker: HP, product: HP 4X DDR IB Switch Module, part: 410398-B21, spare: 410408-001}
    i2c: [{chip: 24c02, address: 0x51}, {chip: lm75, address: 0x49}]
    basis:
      documented: [chips.count, chips.ports, chips.speed, chips.mtu, panel.width]
      observed: [chips.vendor_id, chips.device_id, chips.description]
    watts: 45
    chips:
      count: 1
      switch: true
      ports: 24
      vendor_id: 0x0002c9
      device_id: 0xb924
      revision: 0xa1
      description: MT47396 Infiniscale-III Mellanox Technologies
      firmware: 1.0.0
      speed: DDR
      mtu: 4096
      data_vls: 8
      guids: {base: 0x0002c90200400000, block: 2}
    panel:
      width: 4X
      ports: [[1, 17], [1, 18], [1, 19], [1, 20], [1, 21], [1, 22], [1, 23], [1, 24]]
      leds:
        - {name: physical, color: green, shows: physical-link}
        - {name: logical, color: amber, shows: logical-link}
    heat: {joules_per_kelvin: 450, still_watts_per_kelvin: 0.4, blown_watts_per_kelvin: 5, warning_celsius: 65, alarm_celsius: 75, shutdown_celsius: 85}
    leds:
      - {name: power, color: green, shows: power-good}
      - {name: info, color: blue, shows: uid}
      - {name: health, color: green, shows: healthy}
      - {name: fault, color: amber, shows: unhealthy}

  - model: HP-QLogic-QDR
    like: HP-4X-DDR
    title: HP BLc QLogic 4X QDR switch module, 16 downlinks and 16 uplinks
    basis: {documented: [], observed: [chips.vendor_id, chips.speed]}
    label: {product: HP BLc QLogic 4X QDR IB Switch, part: 505958-B21, spare: 519130-001}
    watts: 75
    chips:
      ports: 32
      vendor_id: 0x00066a
      device_id: 0x7320
      revision: 0x2
      description: HP BLc QLogic 4X QDR IB Switch
      speed: QDR
      extended_counters: true
      guids: {base: 0x00066a00e3000000}
    panel:
      ports: [[1, 17], [1, 18], [1, 19], [1, 20], [1, 21], [1, 22], [1, 23], [1, 24], [1, 25], [1, 26], [1, 27], [1, 28],
              [1, 29], [1, 30], [1, 31], [1, 32]]
    heat: {still_watts_per_kelvin: 0.7, blown_watts_per_kelvin: 8}

  - model: HP-Ethernet
    title: Ethernet switch module, which forwards nothing
    kind: interconnect
    medium: ethernet
    label: {maker: HP, product: HP ProCurve 6120XG Blade Switch, part: 516733-B21, spare: 517994-001}
    serial_prefix: IC
    i2c: [{chip: 24c02, address: 0x51}, {chip: lm75, address: 0x49}]
    basis: {observed: [label]}
    watts: 75
    heat: {joules_per_kelvin: 450, still_watts_per_kelvin: 0.7, blown_watts_per_kelvin: 8, warning_celsius: 79, alarm_celsius: 81, shutdown_celsius: 90}
    leds:
      - {name: power, color: green, shows: power-good}
      - {name: info, color: blue, shows: uid}
      - {name: health, color: green, shows: healthy}
      - {name: fault, color: amber, shows: unhealthy}

  - model: HP-FC
    like: HP-Ethernet
    title: Fibre Channel switch module, which forwards nothing
    medium: fibre-channel
    label: {product: BROCADE HP B-series 8/24c SAN Switch BladeSystem c-Class, part: AJ821B, spare: 489865-002}

  - model: OA-c7000
    title: Onboard Administrator of the c7000 enclosure
    kind: management
    firmware: onboard-administrator
    label: {maker: HP, product: BladeSystem c7000 DDR2 Onboard Administrator with KVM, part: 456204-B21, spare: 503826-001}
    serial_prefix: OB
    i2c: [{chip: 24c02, address: 0x51}, {chip: lm75, address: 0x49}]
    basis: {observed: [label]}
    watts: 20
    serial: true
    jacks: [{name: eth, medium: ethernet, management: true}]
    heat: {joules_per_kelvin: 300, still_watts_per_kelvin: 0.45, blown_watts_per_kelvin: 3, warning_celsius: 75, alarm_celsius: 80, shutdown_celsius: 90}
    buttons:
      - {name: reset, holds: [{at_least: 0s, does: reset}]}
      - {name: uid, holds: [{at_least: 0s, does: enclosure-uid}]}
    leds:
      - {name: active, color: green, shows: card-active}
      - {name: info, color: blue, shows: uid}
      - {name: enclosure-uid, color: blue, shows: enclosure-uid}
      - {name: health, color: green, shows: healthy}
      - {name: fault, color: amber, shows: unhealthy}
      - {name: eth/link, color: green, shows: jack-link, of: eth}

  - model: BL-DDR
    title: Half-height server blade with the HP 4X DDR mezzanine HCA
    kind: server
    label: {maker: HP, product: ProLiant BL460c G1, part: 447707-B21, spare: 438249-001}
    i2c: [{chip: 24c02, address: 0x51}]
    basis: {documented: [chips.ports, chips.speed]}
    watts: 300
    chips:
      count: 1
      ports: 1
      vendor_id: 0x0002c9
      device_id: 0x6274
      revision: 0xa0
      description: HCA-1
      firmware: 1.2.0
      speed: DDR
      mtu: 2048
      data_vls: 4
      guids: {base: 0x0002c90200600000, block: 4}
    heat: {joules_per_kelvin: 4000, still_watts_per_kelvin: 2, blown_watts_per_kelvin: 30, warning_celsius: 65, alarm_celsius: 75, shutdown_celsius: 85}
    buttons:
      - {name: power, holds: [{at_least: 0s, does: power}, {at_least: 4s, does: force-off}]}
      - {name: uid, holds: [{at_least: 0s, does: uid}]}
    leds:
      - {name: power, color: green, shows: power-good}
      - {name: info, color: blue, shows: uid}
      - {name: standby, color: amber, shows: standby}
      - {name: health, color: green, shows: healthy}
      - {name: fault, color: amber, shows: unhealthy}

  - model: BL-QDR
    like: BL-DDR
    title: Half-height server blade with a QDR mezzanine HCA
    basis: {documented: []}
    label: {product: ProLiant BL460c G6, part: 507864-B21, spare: 531221-001}
    chips: {device_id: 0x673c, firmware: 2.7.0, speed: QDR, mtu: 4096, data_vls: 8, extended_counters: true}

  - model: BL-DDR-2
    like: BL-DDR
    title: Half-height server blade with a two-port DDR mezzanine HCA
    basis: {documented: []}
    chips: {ports: 2, device_id: 0x634a, firmware: 2.7.0, data_vls: 8}

  - model: BL-QDR-2
    like: BL-QDR
    title: Half-height server blade with a two-port QDR mezzanine HCA
    chips: {ports: 2}

  - model: PSU-c7000
    like: sPSU
    title: Power supply of the c7000 enclosure
    basis: {documented: []}
    label: {maker: HP, product: HP BladeSystem c-Class P/S, part: 412138-B21, spare: 411099-001}
    supply_watts: 2250

  - model: FAN-c7000
    like: FAN-9024
    title: Fan of the c7000 enclosure
    label: {maker: HP, product: Active Cool 200 Fan, part: 412140-B21, spare: 413996-001}
    basis: {documented: [], observed: [label, fans.max_rpm]}
    watts: 100
    fans: {count: 1, max_rpm: 18000}

chassis:
  - model: c7000-ddr
    title: HP c7000 enclosure, 16 blades and the 4X DDR switch module
    product: BladeSystem c7000
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20}, {chip: pca9555, address: 0x21}, {chip: pca9555, address: 0x22},
          {chip: pca9548, address: 0x70}, {chip: pca9548, address: 0x71}, {chip: pca9548, address: 0x72}, {chip: pca9548, address: 0x73}, {chip: pca9548, address: 0x74}]
    label: {maker: HP, product: BladeSystem c7000 Enclosure G2, part: 507019-B21, spare: 519345-001}
    basis: {documented: [slots.module, slots.blade], observed: [label, enclosure, slots.psu, slots.fan, slots.oa]}
    enclosure:
      caution_celsius: 42
      critical_celsius: 46
      mezzanines:
        - {number: 1, bays: [3, 4]}
        - {number: 2, bays: [5, 6, 7, 8], wired: true}
        - {number: 9, bays: [1, 2], built_in: ethernet}
    adapter: Mellanox-PCIe-DDR
    slots:
      - {name: module, kind: line, bay: 5, accepts: [HP-4X-DDR, HP-QLogic-QDR]}
      - {name: blade, count: 16, kind: server, accepts: [BL-DDR, BL-QDR, BL-DDR-2, BL-QDR-2]}
      - {name: psu, count: 6, kind: psu, accepts: [PSU-c7000]}
      - {name: fan, count: 10, kind: fan, accepts: [FAN-c7000]}
      - {name: oa, count: 2, kind: management, accepts: [OA-c7000]}
      - {name: module2, kind: line, bay: 7, empty: true, accepts: [HP-4X-DDR, HP-QLogic-QDR]}
      - {name: interconnect, count: 4, kind: interconnect, bay: 1, empty: true, accepts: [HP-Ethernet, HP-FC]}
    wiring:
      - for: {B: 16}
        from: "blade{B}/chip1/1"
        to: "module/chip1/{B}"
      - for: {B: 16}
        from: "blade{B}/chip1/2"
        to: "module2/chip1/{B}"
        optional: true

  - model: c7000-qdr
    like: c7000-ddr
    title: HP c7000 enclosure, 16 blades and the QLogic QDR switch module
    basis: {documented: []}
    adapter: ConnectX-QDR
    slots:
      - {name: module, kind: line, bay: 5, accepts: [HP-QLogic-QDR, HP-4X-DDR]}
      - {name: blade, count: 16, kind: server, accepts: [BL-QDR, BL-DDR, BL-QDR-2, BL-DDR-2]}
      - {name: psu, count: 6, kind: psu, accepts: [PSU-c7000]}
      - {name: fan, count: 10, kind: fan, accepts: [FAN-c7000]}
      - {name: oa, count: 2, kind: management, accepts: [OA-c7000]}
      - {name: module2, kind: line, bay: 7, empty: true, accepts: [HP-QLogic-QDR, HP-4X-DDR]}
      - {name: interconnect, count: 4, kind: interconnect, bay: 1, empty: true, accepts: [HP-Ethernet, HP-FC]}
