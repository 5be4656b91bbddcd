format: 1
name: blade-denied-power
title: A blade is denied power
level: intermediate
pick:
  bay: "[2-16]"
  dead: sw1/psu[1-3]
  loose: sw1/psu[4-6]
lab: |
  format: 1
  base: c7000-ddr
  chassis:
    sw1: {config: {enclosure: {power_mode: ac-redundant}}}
faults:
  - psu-failure $dead
setup:
  - do: unplug $loose
  - do: power cycle h$bay
  - do: wait
ticket: |
  We switched h$bay off and on, and now it will not start. Its power button does nothing.
  The other blades run, and have jobs on them. The site's rule is that an enclosure
  survives the loss of either power feed, so leave it that way.
hints:
  - "`show server status $bay` on the Onboard Administrator names the check that fails, and `show syslog oa` says why."
  - "`show power` compares what is allotted with what the power mode allows. With AC redundancy, that is what one feed can carry."
  - "`show enclosure powersupply all` shows one supply out on each feed. Their AC and DC LEDs tell a dead supply from a loose cord."
goals:
  - name: The enclosure still holds one feed in reserve.
    cli: show power
    expect: {contains: "Power Mode: Redundant"}
    otherwise: The enclosure no longer holds a feed in reserve.
solution:
  - cli: show server status $bay
  - name: More is allotted than one feed can carry, so nothing more may start.
    cli: show power
  - cli: show enclosure powersupply all
  - name: This supply has no input. Its cord gives one feed three supplies again, and the blade starts by itself.
    do: plug $loose
  - name: This one has input and delivers nothing.
    do: replace $dead
  - do: wait
wrong:
  - cli: set power mode notredundant
  - do: plug $loose
  - do: replace $dead
debrief: |
  $dead had failed and $loose had lost its cord, which left two supplies on each feed.
  Four could carry the load, so nothing stopped. But the Onboard Administrator allots only
  what one feed can carry, and a blade that is switched off gives its share back.
  Dropping the power mode would have started the blade, at the cost of the reserve.
