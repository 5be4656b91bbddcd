# A user's profile of format 1, with every key and every choice of value.
# It is frozen: if it stops loading, mend the reader and not this file.
format: 1

boards:
  - model: acme-hca
    title: Adapter
    kind: adapter
    watts: 8.5
    chips: {count: 1, ports: 1, vendor_id: 0xabcdef, device_id: 0x10, speed: QDR, mtu: 2048, data_vls: 4, guids: {base: 0xabcdef0000100000, block: 2}}
    panel:
      width: 4X
      ports: [[1, 1]]
      leds: [{name: busy, color: yellow, shows: link-activity}]

  - model: acme-line
    title: Line board
    kind: line
    basis: {documented: [watts], observed: [chips.description]}
    watts: 50
    latch: true
    chips:
      count: 2
      switch: true
      ports: 8
      vendor_id: 0xabcdef
      device_id: 0x11
      revision: 0xb0
      description: Acme line
      firmware: 2.1.0
      speed: DDR
      mtu: 4096
      data_vls: 8
      extended_counters: true
      guids: {base: 0xabcdef0000200000, block: 4, offset: 1}
    panel:
      width: 4X
      ports: [[1, 8], [2, 7]]
      leds:
        - {name: physical, color: green, shows: physical-link}
        - {name: logical, color: amber, shows: logical-link}
    heat: {joules_per_kelvin: 400, still_watts_per_kelvin: 0.5, blown_watts_per_kelvin: 4, warning_celsius: 60, alarm_celsius: 70, shutdown_celsius: 80}
    leds:
      - {name: power, color: green, shows: power-good}
      - {name: info, color: green, shows: beacon}
      - {name: hot-swap, color: blue, shows: released}

  - model: acme-fabric
    like: acme-line
    kind: fabric
    chips: {count: 1, ports: 12, device_id: 0x12, managed: 1}
    panel: null
    leds:
      - {name: link, color: green, shows: physical-link, each: line}
      - {name: first, color: amber, shows: logical-link, port: 1}

  - model: acme-card
    kind: management
    watts: 10
    leds:
      - {name: ready, color: green, shows: ready}
      - {name: sm, color: green, shows: sm-running}

  - model: acme-control
    kind: control
    serial: true
    jacks: [{name: eth, medium: ethernet, management: true}]
    buttons:
      - name: reset
        holds: [{at_least: 1s, resets: management}, {at_least: 5s, resets: chassis}]
    leds:
      - {name: master, color: green, shows: card-active, of: card}
      - {name: eth/link, color: green, shows: jack-link, of: eth}
      - {name: eth/activity, color: amber, shows: jack-activity, of: eth}
      - {name: hot, color: amber, shows: over-temperature}
      - {name: fans, color: amber, shows: fan-failed, of: fan}
      - {name: sys, color: green, shows: system-good}
      - {name: ps, color: green, shows: supplies}

  - model: acme-psu
    kind: psu
    supply_watts: 750
    leds:
      - {name: ac, color: green, shows: ac-present}
      - {name: dc, color: green, shows: dc-present}

  - model: acme-fan
    kind: fan
    watts: 16
    fans: {count: 3, max_rpm: 9000}
    leds: [{name: status, color: green, shows: fan-status}]

  - model: acme-drawer
    kind: drawer
    bays: {name: bay, count: 2, kind: router, accepts: [acme-router]}

  - model: acme-router
    like: acme-hca
    kind: router
    panel: null
    jacks: [{name: fc1, medium: fibre-channel}]

  - {model: acme-server, like: acme-hca, kind: server, panel: null}

  - model: acme-base
    like: base-9024
    panel: {width: 12X, ports: [[1, 1], [1, 4]]}

chassis:
  - model: acme
    title: Small director
    product: Acme 4
    basis: {documented: [wiring]}
    adapter: acme-hca
    one_speed: true
    most_drawers: 1
    slots:
      - {name: card, kind: management, accepts: [acme-card]}
      - {name: control, kind: control, accepts: [acme-control], fixed: true}
      - {name: fabric, kind: fabric, accepts: [acme-fabric]}
      - {name: line, count: 2, kind: line, accepts: [acme-line, acme-drawer]}
      - {name: server, kind: server, accepts: [acme-server]}
      - {name: psu, count: 2, kind: psu, accepts: [acme-psu]}
      - {name: fan, kind: fan, accepts: [acme-fan]}
    wiring:
      - for: {L: 2, c: 2}
        from: "line{L}/chip{c}/1"
        to: "fabric/chip1/{2*(L-1)+c}"
      - {from: line2/bay1/chip1/1, to: fabric/chip1/3}
      - {from: server/chip1/1, to: fabric/chip1/12}

  - model: acme-1u
    like: isr9024
    slots: [{kind: base, accepts: [acme-base], fixed: true}]

faces:
  - models: [acme]
    side: rear
    size: [482, 176]
    marks:
      - {draw: rack, box: [0, 0, 482, 176]}
      - {draw: slot, name: "line#", label: "L#", box: [20, 5, 40, 160], count: 2, across: 2, step: [45, 0], upright: true}
      - {draw: inlet, name: psu1, box: [120, 5, 30, 20]}
      - {draw: badge, box: [160, 5, 60, 10]}
      - {draw: grille, box: [160, 20, 60, 40]}
  - models: [acme-line, acme-control, acme-fan]
    size: [160, 40]
    marks:
      - {draw: name, box: [2, 2, 20, 6]}
      - {draw: port, name: "1", box: [24, 2, 20, 10]}
      - {draw: led, name: power, box: [46, 2, 4, 4]}
      - {draw: latch, name: latch, box: [52, 2, 6, 6]}
      - {draw: button, name: reset, box: [60, 2, 6, 6]}
      - {draw: jack, name: eth, box: [68, 2, 12, 10]}
      - {draw: fan, name: fan1, box: [82, 2, 30, 30]}
      - {draw: serial, box: [114, 2, 20, 10]}
      - {draw: handle, box: [2, 30, 40, 4]}
      - {draw: screw, box: [150, 2, 5, 5]}
