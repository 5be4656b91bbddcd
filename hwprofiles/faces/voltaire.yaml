# The guide gives heights, and which parts are in front and which behind. Every position here is assumed.
- models: [isr9288, isr9288-ddr]
  side: front
  size: [482, 622]
  marks:
    - {draw: rack, box: [0, 0, 482, 622]}
    - {draw: badge, box: [21, 3, 440, 26]}
    - {draw: slot, name: sfu8, box: [21, 32, 440, 88]}
    - {draw: slot, name: sfu4, box: [21, 124, 104, 440]}
    - {draw: slot, name: smb1, box: [129, 124, 44, 440], upright: true}
    - {draw: slot, name: "fabric#", box: [176, 124, 57, 440], upright: true, count: 4, step: [60, 0]}
    - {draw: slot, name: smb2, box: [417, 124, 44, 440], upright: true}
    - {draw: grille, box: [25, 570, 432, 46]}
- models: [isr9288, isr9288-ddr]
  side: rear
  size: [482, 622]
  marks:
    - {draw: rack, box: [0, 0, 482, 622]}
    - {draw: slot, name: "line#", box: [21, 5, 440, 40], count: 12, step: [0, 41.5]}
    - {draw: slot, name: sctrl, box: [21, 505, 440, 28]}
    - {draw: slot, name: "psu#", box: [21, 536, 86, 82], count: 5, step: [88.5, 0]}
- models: [isr9096, isr9096-ddr]
  side: front
  size: [482, 267]
  marks:
    - {draw: rack, box: [0, 0, 482, 267]}
    - {draw: badge, box: [21, 3, 440, 20]}
    - {draw: slot, name: smb1, box: [21, 25, 440, 30]}
    - {draw: slot, name: "fabric#", box: [21, 57, 219, 36], count: 4, across: 2, step: [221, 38]}
    - {draw: slot, name: smb2, box: [21, 133, 440, 30]}
    - {draw: slot, name: sfu8, box: [21, 170, 440, 88]}
- models: [isr9096, isr9096-ddr]
  side: rear
  size: [482, 267]
  marks:
    - {draw: rack, box: [0, 0, 482, 267]}
    - {draw: slot, name: "line#", box: [21, 3, 440, 40], count: 4, step: [0, 41]}
    - {draw: slot, name: sctrl, box: [21, 167, 440, 28]}
    - {draw: slot, name: "psu#", box: [21, 197, 108, 67], count: 4, step: [110.6, 0]}

- models: [sLB-24, sLB-24D]
  size: [440, 40]
  marks:
    - {draw: latch, name: latch, box: [2, 2, 11, 36]}
    - {draw: port, name: "#", box: [17, 3, 29, 14], count: 24, across: 12, step: [30.5, 18]}
    - &line-name {draw: name, box: [382, 3, 44, 12]}
    - &line-power {draw: led, name: power, label: Pwr, box: [386, 21.5, 6, 6]}
    - &line-info {draw: led, name: info, label: Info, box: [402, 21.5, 6, 6]}
    - &line-hot-swap {draw: led, name: hot-swap, label: HS, box: [417, 21.5, 6, 6]}
    - &line-latch {draw: latch, name: latch, box: [427, 2, 11, 36]}
- models: [sLB-8]
  size: [440, 40]
  marks:
    - {draw: latch, name: latch, box: [2, 2, 11, 36]}
    - {draw: port, name: "#", box: [30, 3, 62, 14], count: 8, across: 4, step: [90, 18]}
    - *line-name
    - *line-power
    - *line-info
    - *line-hot-swap
    - *line-latch
- models: [sRBD]
  size: [440, 40]
  marks:
    - {draw: latch, name: latch, box: [2, 2, 11, 36]}
    - {draw: slot, name: "blade#", box: [16, 3, 120, 34], count: 3, step: [122, 0]}
    - *line-name
    - *line-power
    - *line-info
    - *line-hot-swap
    - *line-latch
- models: [IPR]
  size: [120, 34]
  marks:
    - {draw: jack, name: "et#", box: [4, 14, 14, 11], count: 4, step: [17, 0]}
    - {draw: led, name: "et#/link", box: [9, 6, 4, 4], count: 4, step: [17, 0]}
    - {draw: led, name: "ib#", label: "#", box: [73, 18, 4, 4], count: 2, step: [7, 0]}
    - &router-sys {draw: led, name: sys, label: Sys, box: [89, 18, 4, 4]}
    - &router-name {draw: name, box: [72, 3, 24, 9]}
    - &router-jack {draw: jack, name: mgmt, box: [101, 14, 14, 11]}
    - &router-link {draw: led, name: mgmt/link, box: [106, 6, 4, 4]}
- models: [FCR]
  size: [120, 34]
  marks:
    - {draw: jack, name: "fc#", box: [4, 14, 14, 11], count: 4, step: [17, 0]}
    - {draw: led, name: "fc#/link", box: [9, 6, 4, 4], count: 4, step: [17, 0]}
    - {draw: led, name: "ib#", label: "#", box: [73, 18, 4, 4], count: 2, step: [7, 0]}
    - *router-sys
    - *router-name
    - *router-jack
    - *router-link
- models: [sFB-12, sFB-12D]
  size: [440, 57]
  marks:
    - {draw: latch, name: latch, box: [2, 4, 16, 49]}
    - {draw: name, box: [26, 20, 66, 16]}
    - {draw: led, name: power, label: Pwr, box: [102, 20, 8, 8]}
    - {draw: led, name: info, label: Info, box: [126, 20, 8, 8]}
    - {draw: led, name: hot-swap, label: HS, box: [150, 20, 8, 8]}
    - {draw: led, name: "line#/physical", box: [182, 14, 7, 7], count: 12, step: [19.5, 0]}
    - {draw: led, name: "line#/logical", label: "#", box: [182, 27, 7, 7], count: 12, step: [19.5, 0]}
    - {draw: latch, name: latch, box: [422, 4, 16, 49]}
- models: [sFB-4, sFB-4D]
  size: [219, 36]
  marks:
    - {draw: latch, name: latch, box: [2, 2, 11, 32]}
    - {draw: name, box: [17, 12, 50, 12]}
    - {draw: led, name: power, label: Pwr, box: [74, 13, 6, 6]}
    - {draw: led, name: info, label: Info, box: [91, 13, 6, 6]}
    - {draw: led, name: hot-swap, label: HS, box: [108, 13, 6, 6]}
    - {draw: led, name: "line#/physical", box: [136, 6, 6, 6], count: 4, step: [17, 0]}
    - {draw: led, name: "line#/logical", label: "#", box: [136, 16, 6, 6], count: 4, step: [17, 0]}
    - {draw: latch, name: latch, box: [206, 2, 11, 32]}
- models: [sMB, sMB-hi-mem]
  size: [440, 30]
  marks:
    - {draw: latch, name: latch, box: [2, 2, 16, 26]}
    - {draw: name, box: [26, 7, 66, 16]}
    - {draw: led, name: power, label: Pwr, box: [102, 6, 8, 8]}
    - {draw: led, name: info, label: Info, box: [126, 6, 8, 8]}
    - {draw: led, name: hot-swap, label: HS, box: [150, 6, 8, 8]}
    - {draw: led, name: active, label: Active, box: [196, 6, 8, 8]}
    - {draw: led, name: sm, label: SM, box: [226, 6, 8, 8]}
    - {draw: grille, box: [262, 6, 150, 18]}
    - {draw: latch, name: latch, box: [422, 2, 16, 26]}
- models: [sCTRL]
  size: [440, 28]
  marks:
    - {draw: screw, box: [4, 10, 8, 8], count: 2, step: [424, 0]}
    - {draw: name, box: [18, 8, 50, 12]}
    - {draw: button, name: reset, label: Reset, box: [86, 6, 9, 9]}
    - {draw: led, name: "cm#", label: "CM #", box: [126, 6, 7, 7], count: 2, step: [26, 0]}
    - {draw: serial, label: CLI, box: [196, 4, 34, 13]}
    - {draw: jack, name: "eth#", box: [282, 4, 17, 13], count: 2, step: [66, 0]}
    - {draw: led, name: "eth#/link", box: [273, 7, 6, 6], count: 2, step: [66, 0]}
    - {draw: led, name: "eth#/activity", box: [302, 7, 6, 6], count: 2, step: [66, 0]}
- models: [sPSU]
  size: [86, 82]
  marks:
    - {draw: grille, box: [5, 5, 44, 44]}
    - {draw: inlet, box: [54, 6, 27, 21]}
    - {draw: led, name: ac, label: AC, box: [56, 34, 7, 7]}
    - {draw: led, name: dc, label: DC, box: [72, 34, 7, 7]}
    - {draw: name, box: [5, 55, 44, 11]}
    - {draw: handle, box: [8, 70, 56, 7]}
    - {draw: screw, box: [72, 69, 8, 8]}
- models: [sFU-8]
  size: [440, 88]
  marks:
    - &horizontal-fans {draw: fan, name: "fan#", box: [8, 6, 50, 50], count: 8, step: [53.4, 0]}
    - &horizontal-name {draw: name, box: [10, 65, 60, 15]}
    - &horizontal-handle {draw: handle, box: [120, 69, 130, 8]}
    - &horizontal-temp {draw: led, name: temp, label: Temp, box: [296, 64, 8, 8]}
    - {draw: led, name: sfu4, label: sFU-4, box: [328, 64, 8, 8]}
    - &horizontal-failed {draw: led, name: sfu8, label: sFU-8, box: [360, 64, 8, 8]}
    - &horizontal-reset {draw: button, name: reset, label: Reset, box: [402, 63, 10, 10]}
- models: [sFU-8-9096]
  size: [440, 88]
  marks: [*horizontal-fans, *horizontal-name, *horizontal-handle, *horizontal-temp, *horizontal-failed, *horizontal-reset]
- models: [sFU-4]
  size: [104, 440]
  marks:
    - {draw: name, box: [22, 8, 60, 15]}
    - {draw: fan, name: "fan#", box: [8, 32, 88, 88], count: 4, step: [0, 95]}
    - {draw: handle, box: [18, 420, 68, 8]}

- models: [isr9024-m, isr9024-12x-m]
  side: front
  size: [482, 44]
  marks:
    - &ears {draw: rack, box: [0, 0, 482, 44]}
    - &supplies {draw: slot, name: "psu#", box: [22, 2, 96, 40], count: 2, step: [342, 0]}
    - &maker {draw: badge, box: [122, 3, 96, 14]}
    - &old-vents {draw: grille, box: [123, 21, 94, 19]}
    - &card {draw: slot, name: card, box: [222, 4, 70, 36]}
    - &sys {draw: led, name: sys, label: SYS, box: [300, 14, 5, 5]}
    - &ps {draw: led, name: ps, label: PS, box: [315, 14, 5, 5]}
    - &sm {draw: led, name: sm, label: SM, box: [329, 14, 5, 5]}
    - &reset {draw: button, name: reset, label: Reset, box: [346, 13, 7, 7]}
- models: [isr9024, isr9024-12x]
  side: front
  size: [482, 44]
  marks: [*ears, *supplies, *maker, *old-vents, &i2c {draw: serial, label: I²C, box: [244, 11, 28, 12]}, *sys, *ps, *sm, *reset]
- models: [isr9024s-m, isr9024d-m]
  side: front
  size: [482, 44]
  marks:
    - *ears
    - *supplies
    - &fan-unit {draw: slot, name: fan, box: [120, 2, 100, 40]}
    - *card
    - &new-badge {draw: badge, box: [295, 3, 66, 11]}
    - &new-power {draw: led, name: power, label: Pwr, box: [300, 22, 5, 5]}
    - &new-info {draw: led, name: info, label: Info, box: [315, 22, 5, 5]}
    - {draw: led, name: sm, label: SM, box: [329, 22, 5, 5]}
    - &new-reset {draw: button, name: reset, label: Reset, box: [346, 21, 7, 7]}
- models: [isr9024s, isr9024d]
  side: front
  size: [482, 44]
  marks: [*ears, *supplies, *fan-unit, *i2c, *new-badge, *new-power, *new-info, *new-reset]
- models: [isr9024, isr9024-m, isr9024s, isr9024s-m, isr9024d, isr9024d-m]
  side: rear
  size: [482, 44]
  marks:
    - *ears
    - &cords {draw: inlet, name: "psu#", box: [23, 11, 24, 20], count: 2, step: [412, 0]}
    - {draw: port, name: "#", box: [50, 5, 28, 14], count: 24, across: 12, step: [29.5, 19]}
    - &rear-sys {draw: led, name: sys, label: SYS, box: [409, 5, 5, 5]}
    - &rear-ps {draw: led, name: ps, label: PS, box: [423, 5, 5, 5]}
    - &rear-sm {draw: led, name: sm, label: SM, box: [416, 24, 5, 5]}
- models: [isr9024-12x, isr9024-12x-m]
  side: rear
  size: [482, 44]
  marks:
    - *ears
    - *cords
    - {draw: port, name: "#", box: [62, 5, 62, 14], count: 8, across: 4, step: [86, 19]}
    - *rear-sys
    - *rear-ps
    - *rear-sm
- models: [card-9024]
  size: [70, 36]
  marks:
    - {draw: serial, label: CLI, box: [4, 8, 26, 12]}
    - {draw: jack, name: eth, box: [43, 8, 15, 12]}
    - {draw: led, name: eth/link, box: [36, 12, 4, 4]}
    - {draw: led, name: eth/activity, box: [61, 12, 4, 4]}
- models: [PSU-9024]
  size: [96, 40]
  marks:
    - {draw: screw, box: [2, 17, 6, 6], count: 2, step: [86, 0]}
    - {draw: grille, box: [11, 4, 44, 23]}
    - {draw: handle, box: [13, 31, 40, 5]}
    - {draw: name, box: [58, 4, 30, 9]}
    - {draw: led, name: ac, label: AC, box: [62, 20, 5, 5]}
    - {draw: led, name: dc, label: DC, box: [77, 20, 5, 5]}
- models: [FAN-9024]
  size: [100, 40]
  marks:
    - {draw: fan, name: "fan#", box: [4, 3, 34, 34], count: 2, step: [37, 0]}
    - {draw: led, name: status, label: Fan, box: [85, 8, 5, 5]}
    - {draw: screw, box: [84, 28, 7, 7]}
