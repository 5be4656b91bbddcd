format: 1
name: swap-psu
title: Power is not redundant
level: beginner
pick:
  dead: sw1/psu[1-5]
  loose: sw1/psu[1-5]
lab: isr9288
faults:
  - psu-failure $dead
setup:
  - do: unplug $loose
ticket: |
  The ISR 9288 says that its power is not redundant, and two PSUs look dark. We have
  spares, but they are expensive: change only what is really broken.
hints:
  - A PSU has two LEDs, AC and DC. Compare them on the two dark units.
  - No AC means that no mains arrives. AC without DC means that the PSU itself delivers nothing.
  - Plug the cord of the one in, and replace the other. Do not pull a working PSU now; there is no reserve.
solution:
  - cli: power show
  - name: This one has no AC. It only needs its cord, which also restores a reserve.
    do: plug $loose
  - name: This one has AC but no DC.
    do: replace $dead
  - do: wait
wrong:
  - do: replace $dead
  - do: replace $loose
debrief: |
  $loose was unpowered and $dead had failed. Absent, unpowered and failed are three
  states with three remedies, though many monitors report them all as "PSU down".
