format: 1
name: swap-module
title: Change a switch module while the other rail carries on
level: advanced
cases:
  - {fault: sensor-failure, found: had lost its temperature sensor, loose: sw1/module2/1}
  - {fault: corrupt-eeprom, found: had a corrupt EEPROM, loose: leaf1/24}
lab: |
  format: 1
  chassis:
    sw1:
      model: c7000-ddr
      slots: {module2: HP-4X-DDR, "blade[1-16]": BL-DDR-2}
    leaf1: isr9024d-m
  hosts:
    server[1-20]: {switch: leaf1}
  cables:
    sw1/module/1: leaf1/23
    sw1/module2/1: leaf1/24
faults:
  - $fault sw1/module
setup:
  - do: unplug $loose
  - do: wait
ticket: |
  The enclosure reports a degraded InfiniBand module.
  Please change it. Each blade has a port on both modules, so we are told that
  this needs no downtime. The blades must not lose their way to the rack servers.
hints:
  - "`show interconnect list` on the Onboard Administrator says which module it is, and `set interconnect uid` lights it."
  - The Onboard Administrator sees that both rails are fitted, but not whether they work. Look at the uplinks' LEDs, or run `iblinkinfo`.
  - The good module's uplink is out. Plug it in, and wait until it is Active, before you switch the other module off.
solution:
  - cli: show interconnect list
  - name: Every blade has a port on the other module.
    cli: show interconnect port map 7
  - name: But that module has no way out of the enclosure.
    do: port sw1/module2/1
  - do: plug $loose
  - do: wait
  - cli: set interconnect uid 5 on
  - cli: poweroff interconnect 5
  - do: wait
  - name: All hosts still reach each other.
    do: reach
  - do: replace sw1/module
  - do: wait
wrong:
  - cli: restart interconnect 5
  - do: plug $loose
debrief: |
  The module in bays 5 and 6 $found. The second rail looked whole from the Onboard
  Administrator, which knows bays and not links, but the uplink of sw1/module2 was out.
  Redundancy that has not been checked just before the work cannot be relied on.
