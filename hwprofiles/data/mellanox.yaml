format: 1

# Mellanox's externally managed switches. What is observed comes from public dumps, and from the output of ibswinfo.
boards:
  - model: ConnectX-4-EDR
    like: Mellanox-MemFree
    title: Mellanox ConnectX-4, one 4X EDR port
    basis: {documented: []}
    not_in_dumps: true
    watts: 14
    chips: {device_id: 0x1013, revision: 0, firmware: 12.28.2006, speed: EDR, mtu: 4096, extended_counters: true, guids: {base: 0x7cfe900300100000}}
  - model: ConnectX-6-HDR
    like: ConnectX-4-EDR
    title: Mellanox ConnectX-6, one 4X HDR port
    chips: {device_id: 0x101b, firmware: 20.31.1014, speed: HDR}
    panel: {width: "4X,2X"}
  - {model: ConnectX-6-HDR100, like: ConnectX-6-HDR, title: "Mellanox ConnectX-6, one 2X HDR port", panel: {width: 2X}}
  - {model: ConnectX-7-NDR, like: ConnectX-6-HDR, title: "NVIDIA ConnectX-7, one 4X NDR port", chips: {device_id: 0x1021, firmware: 28.39.1002, speed: NDR}}
  - {model: ConnectX-7-NDR200, like: ConnectX-7-NDR, title: "NVIDIA ConnectX-7, one 2X NDR port", panel: {width: 2X}}

  - model: base-SB7790
    title: Switch-IB board, 36 4X EDR ports
    kind: base
    label: {maker: Mellanox, psid: MT_1880110032}
    serial_prefix: MT
    i2c: [{chip: 24c02, address: 0x51}, {chip: lm75, address: 0x49}]
    basis: {documented: [chips.ports, chips.device_id], observed: [label, chips.description, chips.firmware]}
    watts: 130
    chips:
      count: 1
      switch: true
      ports: 36
      vendor_id: 0x0002c9
      device_id: 0xcb20
      revision: 0xa0
      description: SwitchIB Mellanox Technologies
      firmware: 11.2008.2102
      speed: EDR
      mtu: 4096
      data_vls: 8
      extended_counters: true
      guids: {base: 0x1c34da0300100000, block: 64}
    panel:
      width: 4X
      sockets: 36
      leds:
        - {name: physical, color: green, shows: physical-link}
        - {name: logical, color: amber, shows: link-activity}
    heat: {joules_per_kelvin: 700, still_watts_per_kelvin: 0.8, blown_watts_per_kelvin: 9.5, warning_celsius: 95, alarm_celsius: 105, shutdown_celsius: 120}
    leds:
      - {name: sys, color: green, shows: system-good}
      - {name: ps, color: green, shows: supplies}
      - {name: info, color: blue, shows: beacon}
    buttons:
      - {name: reset, holds: [{at_least: 0s, resets: chassis}]}
  - model: base-SB7890
    like: base-SB7790
    title: Switch-IB 2 board, 36 4X EDR ports
    label: {psid: ""}
    basis: {documented: [chips.device_id], observed: []}
    chips: {ports: 37, device_id: 0xcf08, description: SwitchIB-2 Mellanox Technologies, firmware: 15.2008.2102}
    panel: {ports: null, sockets: 37, inner: 1}
  - model: base-QM8790
    like: base-SB7790
    title: Quantum board, 40 4X HDR ports
    label: {psid: MT_0000000063}
    basis: {documented: [chips.device_id], observed: [label, chips.firmware]}
    watts: 250
    chips: {ports: 41, device_id: 0xd2f0, description: Quantum Mellanox Technologies, firmware: 27.2000.1886, speed: HDR}
    panel: {width: "4X,2X", ports: null, sockets: 41, inner: 1}
    heat: {joules_per_kelvin: 1300, still_watts_per_kelvin: 1.5, blown_watts_per_kelvin: 16}
  - model: base-QM8790-split
    like: base-QM8790
    title: Quantum board in split mode, 80 2X HDR ports
    basis: {observed: [label, chips.firmware, chips.ports]}
    chips: {ports: 81}
    panel: {ports: null, sockets: 81}
  - model: base-QM9790
    like: base-QM8790
    title: Quantum-2 board, 64 4X NDR ports
    label: {maker: NVIDIA, psid: ""}
    basis: {observed: [chips.ports, chips.description]}
    watts: 700
    chips: {ports: 65, device_id: 0xd2f2, description: Quantum-2 Mellanox Technologies, firmware: 31.2012.1024, speed: NDR}
    panel: {ports: null, sockets: 65}
    heat: {joules_per_kelvin: 3500, still_watts_per_kelvin: 4, blown_watts_per_kelvin: 38}
  - model: base-QM9790-split
    like: base-QM9790
    title: Quantum-2 board in split mode, 128 2X NDR ports
    basis: {observed: [chips.description]}
    chips: {ports: 129}
    panel: {ports: null, sockets: 129}

  - model: PSU-SB7790
    like: PSU-9024
    title: Power supply of the EDR switches
    label: {maker: Mellanox, part: MTEF-PSF-AC-A}
    serial_prefix: MT
    basis: {observed: [label]}
    supply_watts: 460
  - {model: PSU-QM8790, like: PSU-SB7790, title: Power supply of the HDR switches, label: {part: MTEF-PSF-AC-C}, supply_watts: 1100}
  - {model: PSU-QM9790, like: PSU-SB7790, title: Power supply of the NDR switches, label: {maker: NVIDIA, part: ""}, basis: {observed: []}, supply_watts: 2000}
  - model: FAN-MTEF
    like: FAN-9024
    title: Fan unit of Mellanox's switches, two rotors
    label: {maker: Mellanox}
    serial_prefix: MT
    basis: {documented: []}
    watts: 20
    fans: {max_rpm: 16000}

chassis:
  - model: sb7790
    title: Mellanox SB7790, 36 EDR ports, externally managed
    product: SB7790
    label: {maker: Mellanox, product: Scorpion IB EDR Unmanaged, part: MSB7790-ES2F}
    serial_prefix: MT
    i2c: [{chip: 24c02, address: 0x50}, {chip: lm75, address: 0x48}, {chip: pca9555, address: 0x20},
          {chip: pca9548, address: 0x70}, {chip: pca9548, address: 0x71}]
    basis: {observed: [label, slots.psu]}
    adapter: ConnectX-4-EDR
    slots:
      - {kind: base, accepts: [base-SB7790], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-SB7790]}
      - {name: fan, count: 4, kind: fan, accepts: [FAN-MTEF]}

  - model: sb7890
    like: sb7790
    title: Mellanox SB7890, 36 EDR ports, externally managed
    product: SB7890
    label: {product: "", part: MSB7890}
    basis: {observed: []}
    slots:
      - {kind: base, accepts: [base-SB7890], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-SB7790]}
      - {name: fan, count: 4, kind: fan, accepts: [FAN-MTEF]}

  - model: qm8790
    like: sb7790
    title: Mellanox QM8790, 40 HDR ports, externally managed
    product: QM8790
    label: {product: Jaguar Unmng IB 200, part: MQM8790-HS2F}
    adapter: ConnectX-6-HDR
    slots:
      - {kind: base, accepts: [base-QM8790], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-QM8790]}
      - {name: fan, count: 6, kind: fan, accepts: [FAN-MTEF]}

  - model: qm8790-split
    like: qm8790
    title: Mellanox QM8790 in split mode, 80 HDR100 ports
    adapter: ConnectX-6-HDR100
    slots:
      - {kind: base, accepts: [base-QM8790-split], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-QM8790]}
      - {name: fan, count: 6, kind: fan, accepts: [FAN-MTEF]}

  - model: qm9790
    like: sb7790
    title: NVIDIA QM9790, 64 NDR ports, externally managed
    product: QM9790
    label: {maker: NVIDIA, product: "", part: MQM9790}
    basis: {observed: []}
    adapter: ConnectX-7-NDR
    slots:
      - {kind: base, accepts: [base-QM9790], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-QM9790]}
      - {name: fan, count: 7, kind: fan, accepts: [FAN-MTEF]}

  - model: qm9790-split
    like: qm9790
    title: NVIDIA QM9790 in split mode, 128 NDR200 ports
    adapter: ConnectX-7-NDR200
    slots:
      - {kind: base, accepts: [base-QM9790-split], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-QM9790]}
      - {name: fan, count: 7, kind: fan, accepts: [FAN-MTEF]}
