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
