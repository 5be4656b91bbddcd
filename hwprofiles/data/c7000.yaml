format: 1

boards:
  - model: HP-4X-DDR
    title: HP 4X DDR switch module, 16 downlinks and 8 uplinks
    kind: line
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
      - {name: info, color: blue, shows: beacon}

  - model: HP-QLogic-QDR
    like: HP-4X-DDR
    title: HP BLc QLogic 4X QDR switch module, 16 downlinks and 16 uplinks
    basis: {documented: [], observed: [chips.vendor_id, chips.speed]}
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

  - model: BL-DDR
    title: Half-height server blade with the HP 4X DDR mezzanine HCA
    kind: server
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
    leds:
      - {name: power, color: green, shows: power-good}
      - {name: info, color: blue, shows: beacon}

  - model: BL-QDR
    like: BL-DDR
    title: Half-height server blade with a QDR mezzanine HCA
    basis: {documented: []}
    chips: {device_id: 0x673c, firmware: 2.7.0, speed: QDR, mtu: 4096, data_vls: 8, extended_counters: true}

  - model: PSU-c7000
    like: sPSU
    title: Power supply of the c7000 enclosure
    basis: {documented: []}
    supply_watts: 2250

  - model: FAN-c7000
    like: FAN-9024
    title: Fan of the c7000 enclosure
    basis: {documented: []}
    watts: 100
    fans: {count: 1}

chassis:
  - model: c7000-ddr
    title: HP c7000 enclosure, 16 blades and the 4X DDR switch module
    product: BladeSystem c7000
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20}, {chip: pca9555, address: 0x21}, {chip: pca9555, address: 0x22},
          {chip: pca9548, address: 0x70}, {chip: pca9548, address: 0x71}, {chip: pca9548, address: 0x72}, {chip: pca9548, address: 0x73}, {chip: pca9548, address: 0x74}]
    basis: {documented: [slots.module, slots.blade]}
    adapter: Mellanox-PCIe-DDR
    slots:
      - {name: module, kind: line, accepts: [HP-4X-DDR, HP-QLogic-QDR]}
      - {name: blade, count: 16, kind: server, accepts: [BL-DDR, BL-QDR]}
      - {name: psu, count: 6, kind: psu, accepts: [PSU-c7000]}
      - {name: fan, count: 10, kind: fan, accepts: [FAN-c7000]}
    wiring:
      - for: {B: 16}
        from: "blade{B}/chip1/1"
        to: "module/chip1/{B}"

  - model: c7000-qdr
    like: c7000-ddr
    title: HP c7000 enclosure, 16 blades and the QLogic QDR switch module
    basis: {documented: []}
    adapter: ConnectX-QDR
    slots:
      - {name: module, kind: line, accepts: [HP-QLogic-QDR, HP-4X-DDR]}
      - {name: blade, count: 16, kind: server, accepts: [BL-QDR, BL-DDR]}
      - {name: psu, count: 6, kind: psu, accepts: [PSU-c7000]}
      - {name: fan, count: 10, kind: fan, accepts: [FAN-c7000]}
