format: 1
name: dead-oa
title: The enclosure does not answer
level: intermediate
pick:
  bay: "[2-16]"
cases:
  - {dead: sw1/oa1, hung: sw1/oa2}
  - {dead: sw1/oa2, hung: sw1/oa1}
lab: c7000-ddr
faults:
  - board-failure $dead
  - hung-smb $hung start=2m
setup:
  - do: advance 3m
  - do: power cycle h$bay
  - do: wait
ticket: |
  The enclosure's fans are roaring, nobody can log in to it, and h$bay has not come back
  since we switched it off and on. The other blades are running jobs, and must go on.
hints:
  - With no login, the LEDs are what you have. Look at the two Onboard Administrators at the rear. Neither is active.
  - Blades and modules run on without a manager, but the fans go to full speed, and nothing grants power to a blade that asks.
  - Press the reset button of each. One comes back, and `show oa status all` then tells you about the other.
goals:
  - name: One Onboard Administrator is active, and the other stands by.
    cli: show oa status all
    expect: {contains: [Active, Standby]}
    otherwise: The enclosure does not have an active and a standby Onboard Administrator.
solution:
  - name: Neither card is active.
    do: leds sw1/oa1
  - do: leds sw1/oa2
  - name: A card's reset button restarts only that card.
    do: press sw1/oa1/reset
  - do: press sw1/oa2/reset
  - do: wait
  - name: One has come back, and has given the blade its power. The other has failed.
    cli: show oa status all
  - do: replace $dead
  - do: wait
wrong:
  - do: press $hung/reset
  - do: wait
debrief: |
  $dead had failed unnoticed, so there was no standby when $hung hung. The blades and the
  InfiniBand module do not depend on the manager, which is why no job suffered. Switching
  the enclosure off and on would have cured the hung card too, at the cost of all sixteen blades.
