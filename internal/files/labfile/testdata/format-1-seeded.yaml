format: 1
base: isr9024d-m
seed: 7
sm: none
chassis:
  sw1:
    config:
      name_in_fabric: true
      port_descriptions: {"7": uplink}
