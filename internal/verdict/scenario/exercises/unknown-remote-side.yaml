format: 1
name: unknown-remote-side
title: Unknown remote side
level: advanced
pick:
  board: sw1/fabric[2-4]
  port: "[1-24]"
lab: isr9096-ddr
faults:
  - missed-first-sweep $board/chip1
  - unstable-speed $board/chip1/$port
setup:
  - do: advance 5m
  - cli: [reload, y]
  - do: advance 6m
ticket: |
  When we tried OpenSM in place of the switch's own SM, its first sweep got no PortInfo from one
  of the fabric boards, and so did not know the far side of some ports. Also, two colleagues are
  arguing about one internal link: one saw it at SDR, the other at DDR. Nobody has touched the switch.
hints:
  - Links negotiate their speed without the SM. Both colleagues may be right. Look at `event-log show kind link-up`, and at `error-find` under `utilities`.
  - One board can explain both reports. Which fabric board is at the far end of that link?
  - A reset does not last. With four fabric boards, one can be released and replaced while every host stays Active.
solution:
  - name: One midplane link keeps retraining, at one speed and then the other.
    cli: event-log show kind link-up last 6
  - do: press $board/latch
  - do: wait
  - do: replace $board
  - do: wait
wrong:
  - cli: [slot reset $board.local, y]
  - do: advance 1m
debrief: |
  $board was marginal: in the first sweep of each SM its chip answered NodeInfo but not PortInfo,
  which OpenSM can report as an unknown remote side, and its port $port changed speed at each
  training. Two tools that disagree may only have looked at different times. The report
  that this follows never found its cause; this one is assumed.
