# Every position is assumed. The ISR 2004 and 2012 are drawn as the 9096 and 9288.
- models: [gd4036]
  side: front
  size: [482, 44]
  marks:
    - &ears {draw: rack, box: [0, 0, 482, 44]}
    - {draw: slot, name: "psu#", box: [22, 2, 96, 40], count: 2, step: [342, 0]}
    - {draw: slot, name: fan, box: [120, 2, 100, 40]}
    - {draw: slot, name: card, box: [222, 4, 70, 36]}
    - {draw: badge, box: [295, 3, 66, 11]}
    - {draw: led, name: power, label: Pwr, box: [300, 22, 5, 5]}
    - {draw: led, name: info, label: Info, box: [315, 22, 5, 5]}
    - {draw: led, name: sm, label: SM, box: [329, 22, 5, 5]}
    - {draw: button, name: reset, label: Reset, box: [346, 21, 7, 7]}
- models: [gd4036]
  side: rear
  size: [482, 44]
  marks:
    - *ears
    - {draw: inlet, name: "psu#", box: [22, 13, 20, 17], count: 2, step: [418, 0]}
    - {draw: port, name: "#", box: [45, 5, 19.5, 14], count: 36, across: 18, step: [20.6, 19]}
    - {draw: led, name: sys, label: SYS, box: [424, 4, 5, 5]}
    - {draw: led, name: ps, label: PS, box: [424, 24, 5, 5]}

- models: [sb7790, sb7890]
  side: front
  size: [482, 44]
  marks:
    - *ears
    - {draw: port, name: "#", box: [23, 5, 20, 14], count: 36, across: 18, step: [21.3, 19]}
    - &badge {draw: badge, box: [409, 3, 51, 11]}
    - &sys {draw: led, name: sys, label: SYS, box: [412, 22, 5, 5]}
    - &ps {draw: led, name: ps, label: PS, box: [424, 22, 5, 5]}
    - &info {draw: led, name: info, label: UID, box: [436, 22, 5, 5]}
    - &reset {draw: button, name: reset, label: Rst, box: [449, 21, 7, 7]}
- models: [qm8790]
  side: front
  size: [482, 44]
  marks: [*ears, {draw: port, name: "#", box: [23, 5, 18, 14], count: 40, across: 20, step: [19.2, 19]}, *badge, *sys, *ps, *info, *reset]
- models: [qm8790-split]
  side: front
  size: [482, 44]
  marks: [*ears, {draw: port, name: "#", box: [23, 2, 18, 9], count: 80, across: 20, step: [19.2, 10.2]}, *badge, *sys, *ps, *info, *reset]
- models: [qm9790]
  side: front
  size: [482, 44]
  marks: [*ears, {draw: port, name: "#", box: [23, 2, 22.5, 9], count: 64, across: 16, step: [24, 10.2]}, *badge, *sys, *ps, *info, *reset]
- models: [qm9790-split]
  side: front
  size: [482, 44]
  marks: [*ears, {draw: port, name: "#", box: [23, 2, 11.4, 9], count: 128, across: 32, step: [12, 10.2]}, *badge, *sys, *ps, *info, *reset]
- models: [sb7790, sb7890]
  side: rear
  size: [482, 44]
  marks:
    - *ears
    - &supplies {draw: slot, name: "psu#", box: [22, 2, 62, 40], count: 2, step: [376, 0]}
    - {draw: slot, name: "fan#", box: [111, 2, 42, 40], count: 4, step: [72.6, 0]}
- models: [qm8790, qm8790-split]
  side: rear
  size: [482, 44]
  marks: [*ears, *supplies, {draw: slot, name: "fan#", box: [95, 2, 42, 40], count: 6, step: [50, 0]}]
- models: [qm9790, qm9790-split]
  side: rear
  size: [482, 44]
  marks: [*ears, *supplies, {draw: slot, name: "fan#", box: [88, 2, 42, 40], count: 7, step: [44, 0]}]
- models: [PSU-SB7790]
  size: [62, 40]
  marks:
    - {draw: grille, box: [3, 3, 26, 24]}
    - {draw: inlet, box: [35, 3, 23, 18]}
    - {draw: handle, box: [4, 31, 24, 5]}
    - {draw: led, name: ac, label: AC, box: [37, 24, 5, 5]}
    - {draw: led, name: dc, label: DC, box: [51, 24, 5, 5]}
- models: [FAN-MTEF]
  size: [42, 40]
  marks:
    - {draw: fan, name: "fan#", box: [2, 4, 18.5, 18.5], count: 2, step: [19.5, 0]}
    - {draw: handle, box: [4, 30, 22, 5]}
    - {draw: led, name: status, box: [33, 30, 5, 5]}
