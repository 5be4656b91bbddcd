format: 1

boards:
  - model: HCA-400
    title: Voltaire HCA-400, PCI-X, two 4X SDR ports
    kind: adapter
    basis: {documented: [chips.ports, chips.speed, panel], observed: [chips.vendor_id, chips.device_id]}
    chips:
      count: 1
      ports: 2
      vendor_id: 0x0002c9
      device_id: 0x5a44
      revision: 0xa1
      description: HCA-1
      firmware: 3.5.0
      speed: SDR
      mtu: 2048
      data_vls: 8
      guids: {base: 0x0008f10403960000, block: 4}
    panel:
      width: 4X
      ports: [[1, 1], [1, 2]]
      leds:
        - {name: physical, color: green, shows: physical-link}
        - {name: logical, color: amber, shows: logical-link}

  - model: Topspin-PCIX
    like: HCA-400
    title: Topspin/Mellanox PCI-X, two 4X SDR ports
    basis: {observed: []}
    chips: {vendor_id: 0x0005ad, guids: {base: 0x0005ad0000030000}}
    panel:
      leds:
        - {name: physical, color: green, shows: physical-link}
        - {name: logical, color: amber, shows: link-activity}

  - model: Topspin-PCIe
    like: Topspin-PCIX
    title: Topspin/Mellanox PCI-Express, two 4X SDR ports
    chips: {device_id: 0x6278, revision: 0xa0, firmware: 4.8.200}

  - model: Mellanox-PCIX
    like: HCA-400
    title: Mellanox PCI-X, two 4X SDR ports
    basis: {documented: [watts, chips.ports, chips.speed, panel], observed: []}
    watts: 9.2
    chips: {guids: {base: 0x0002c90200200000}}
    panel:
      leds:
        - {name: physical, color: green, shows: physical-link}
        - {name: logical, color: yellow, shows: link-activity}

  - model: Mellanox-PCIe
    like: Mellanox-PCIX
    title: Mellanox PCI-Express, two 4X SDR ports
    basis: {documented: [chips.ports, chips.speed, panel]}
    watts: 10
    chips: {device_id: 0x6278, revision: 0xa0, firmware: 4.8.200}

  - model: Mellanox-PCIe-DDR
    like: Mellanox-PCIe
    title: Mellanox PCI-Express, two 4X DDR ports
    basis: {documented: [watts, chips.ports, chips.speed, panel.width, panel.ports]}
    chips: {speed: DDR}

  - model: Mellanox-MemFree
    like: Mellanox-PCIe
    title: Mellanox memory-free PCI-Express, one 4X SDR port
    watts: 4.5
    chips: {ports: 1, device_id: 0x6274, firmware: 1.2.0, data_vls: 4}
    panel: {ports: [[1, 1]]}

  - model: Mellanox-MemFree-DDR
    like: Mellanox-MemFree
    title: Mellanox memory-free PCI-Express, one 4X DDR port
    basis: {documented: [chips.ports, chips.speed, chips.mtu, chips.data_vls, panel.width, panel.ports]}
    chips: {speed: DDR}

  - model: ConnectX-QDR
    like: Mellanox-PCIe
    title: Mellanox ConnectX, two 4X QDR ports
    basis: {documented: []}
    chips: {device_id: 0x673c, firmware: 2.7.0, speed: QDR, mtu: 4096, extended_counters: true, guids: {base: 0x0002c90300040000}}
