format: 1

chassis:
  enc1:
    model: c7000-ddr
    slots:
      oa2: empty
      module2: HP-4X-DDR
      interconnect3: HP-FC
      blade2: {model: BL-DDR-2, mezzanine: 1}
    config:
      empty_slots: [oa2]
      enclosure:
        name: Left
        rack: R12
        asset_tag: A-4711
        second_name: left-oa2
        standby_address: 192.168.1.9
        power_mode: ac-redundant
        power_limit_watts: 6500
