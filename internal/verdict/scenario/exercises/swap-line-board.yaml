format: 1
name: swap-line-board
title: Swap a line board
level: beginner
pick:
  board: sw1/line[1-12]
lab: isr9288
faults:
  - sensor-failure $board
may_disturb: $board
ticket: |
  Monitoring shows an alarm on the ISR 9288 about a temperature sensor. Support says
  that a board without its sensor has no protection from overheating, and has sent a
  new one. The users of that board's 24 hosts have been warned; nobody else has.
hints:
  - "`alarms show` in the CLI names the board."
  - A board is not pulled while it runs. Press its latch, and wait until the blue hot-swap LED stays lit.
  - Once that LED is steady, replace the board. Putting the old one back mends nothing.
solution:
  - cli: alarms show
  - name: Ask for extraction, and wait for the LED.
    do: press $board/latch
  - do: wait
  - do: replace $board
  - do: wait
wrong:
  - do: press $board/latch
  - do: wait
  - do: pull $board
  - do: insert $board
debrief: |
  The sensor of $board had failed, and reseating cannot mend that. The latch gives
  the board time to power down before its connector parts. The new board has new
  GUIDs, so the SM discovers two new chips; the hosts keep their LIDs.
