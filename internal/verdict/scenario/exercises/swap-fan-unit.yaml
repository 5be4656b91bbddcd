format: 1
name: swap-fan-unit
title: Swap a fan unit
level: beginner
cases:
  - {unit: sw1/sfu8, good: sw1/sfu4, fan: $eight}
  - {unit: sw1/sfu4, good: sw1/sfu8, fan: $four}
pick:
  eight: fan[1-8]
  four: fan[1-4]
lab: isr9288
faults:
  - fan-stall $unit/$fan
ticket: |
  The big switch has been howling since this morning, and an amber LED is lit on its
  upper fan tray. Jobs are running, so it must stay up.
hints:
  - The sFU-8 has the fault LEDs of both fan units. Read the label of the one that is lit.
  - "`fans show` names the fan that has stopped. Single fans cannot be changed; units can."
  - Replace that unit alone. Never have both out at once.
solution:
  - name: One fan stands still, and the others are in turbo to make up for it.
    cli: fans show
  - do: replace $unit
  - do: wait
wrong:
  - do: replace $good
debrief: |
  $unit/$fan had stalled. The noise came from the healthy fans at full speed. The
  LEDs for both units are on the sFU-8, so a lit LED there need not mean that the
  sFU-8 is at fault. One unit cools the chassis for a while; none does not.
