format: 1

boards:
  - model: edge8-base
    like: base-9024D-M
    title: Base board with eight QDR ports
    watts: 40
    chips: {ports: 8, speed: QDR, description: Edge-8}
    panel:
      ports: [[1, 1], [1, 2], [1, 3], [1, 4], [1, 5], [1, 6], [1, 7], [1, 8]]

chassis:
  - model: edge8
    title: Managed 8-port QDR switch
    product: Edge 8
    adapter: ConnectX-QDR
    slots:
      - {kind: base, accepts: [edge8-base], fixed: true}
      - {name: card, kind: management, accepts: [card-9024], fixed: true}
      - {name: psu, count: 2, kind: psu, accepts: [PSU-9024]}
      - {name: fan, kind: fan, accepts: [FAN-9024]}
