# Every position here is assumed.
- models: [c7000-ddr, c7000-qdr]
  side: front
  size: [482, 442]
  marks:
    - {draw: rack, box: [0, 0, 482, 442]}
    - {draw: slot, name: "blade#", box: [21, 4, 53, 180], count: 16, across: 8, step: [55.2, 183]}
    - {draw: slot, name: "psu#", box: [21, 372, 71, 48], count: 6, step: [73.7, 0]}
    - {draw: badge, box: [21, 423, 440, 16]}
- models: [c7000-ddr, c7000-qdr]
  side: rear
  size: [482, 442]
  marks:
    - {draw: rack, box: [0, 0, 482, 442]}
    - {draw: slot, name: "fan#", box: [21, 4, 86, 100], count: 10, across: 5, step: [88.5, 292]}
    - {draw: slot, name: "interconnect#", box: [21, 106, 218, 22], count: 4, across: 2, step: [222, 24]}
    - {draw: slot, name: module, box: [21, 154, 440, 56]}
    - {draw: slot, name: module2, box: [21, 212, 440, 56]}
    - {draw: slot, name: "oa#", box: [21, 270, 218, 24], count: 2, step: [222, 0]}
    - {draw: inlet, name: "psu#", box: [42, 406, 34, 26], count: 6, step: [73, 0]}
- models: [HP-4X-DDR]
  size: [440, 56]
  marks:
    - &module-name {draw: name, box: [8, 6, 58, 13]}
    - &module-power {draw: led, name: power, label: Pwr, box: [8, 26, 6, 6]}
    - &module-info {draw: led, name: info, label: UID, box: [25, 26, 6, 6]}
    - &module-health {draw: led, name: health, label: OK, box: [42, 26, 6, 6]}
    - &module-fault {draw: led, name: fault, label: Fault, box: [59, 26, 6, 6]}
    - {draw: port, name: "#", box: [76, 13, 40, 18], count: 8, step: [45, 0]}
    - &module-handle {draw: handle, box: [150, 48, 200, 5]}
- models: [HP-QLogic-QDR]
  size: [440, 56]
  marks:
    - *module-name
    - *module-power
    - *module-info
    - *module-health
    - *module-fault
    - {draw: port, name: "#", box: [76, 5, 40, 16], count: 16, across: 8, step: [45, 21]}
    - *module-handle
- models: [HP-Ethernet, HP-FC]
  size: [218, 22]
  marks:
    - {draw: name, box: [4, 5, 56, 11]}
    - {draw: led, name: power, label: Pwr, box: [68, 3, 6, 6]}
    - {draw: led, name: info, label: UID, box: [88, 3, 6, 6]}
    - {draw: led, name: health, label: OK, box: [108, 3, 6, 6]}
    - {draw: led, name: fault, label: Fault, box: [128, 3, 6, 6]}
    - {draw: grille, box: [146, 3, 68, 16]}
- models: [OA-c7000]
  size: [218, 24]
  marks:
    - {draw: name, box: [3, 6, 40, 11]}
    - {draw: button, name: reset, label: Rst, box: [48, 3, 8, 8]}
    - {draw: led, name: active, label: Act, box: [65, 4, 6, 6]}
    - {draw: led, name: info, label: UID, box: [80, 4, 6, 6]}
    - {draw: led, name: health, label: OK, box: [95, 4, 6, 6]}
    - {draw: led, name: fault, label: Fault, box: [111, 4, 6, 6]}
    - {draw: jack, name: eth, box: [127, 2, 13, 11]}
    - {draw: led, name: eth/link, box: [142, 3, 4, 4]}
    - {draw: serial, box: [151, 6, 28, 12]}
    - {draw: button, name: uid, label: Encl, box: [186, 3, 8, 8]}
    - {draw: led, name: enclosure-uid, label: UID, box: [204, 4, 6, 6]}
- models: [BL-DDR, BL-QDR]
  size: [53, 180]
  marks:
    - {draw: name, box: [3, 5, 47, 11]}
    - {draw: button, name: power, label: Power, box: [8, 20, 12, 12]}
    - {draw: button, name: uid, label: UID, box: [33, 20, 12, 12]}
    - {draw: led, name: power, label: "On", box: [10, 44, 7, 7]}
    - {draw: led, name: info, box: [35, 44, 7, 7]}
    - {draw: led, name: standby, label: Stby, box: [6, 63, 7, 7]}
    - {draw: led, name: health, label: OK, box: [23, 63, 7, 7]}
    - {draw: led, name: fault, label: Fault, box: [40, 63, 7, 7]}
    - {draw: grille, box: [6, 84, 19, 39], count: 2, step: [22, 0]}
    - {draw: grille, box: [6, 127, 41, 34]}
    - {draw: handle, box: [8, 167, 37, 7]}
- models: [PSU-c7000]
  size: [71, 48]
  marks:
    - {draw: grille, box: [4, 4, 32, 31]}
    - {draw: name, box: [39, 4, 30, 9]}
    - {draw: led, name: ac, label: AC, box: [43, 19, 6, 6]}
    - {draw: led, name: dc, label: DC, box: [58, 19, 6, 6]}
    - {draw: handle, box: [10, 39, 51, 5]}
- models: [FAN-c7000]
  size: [86, 100]
  marks:
    - {draw: fan, name: fan1, box: [7, 5, 72, 72]}
    - {draw: name, box: [6, 83, 40, 11]}
    - {draw: led, name: status, box: [66, 85, 7, 7]}
