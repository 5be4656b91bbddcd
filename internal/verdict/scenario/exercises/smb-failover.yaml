format: 1
name: smb-failover
title: Management failover
level: intermediate
cases:
  - {card: smb1, before: advance 1s}
  - {card: smb2, before: cli sw1 'smb-state switchover' y}
lab: isr9288
faults:
  - hung-smb sw1/$card start=3m
setup:
  - do: $before
  - do: wait
  - do: advance 4m
ticket: |
  My SSH login to the ISR 9288 dropped a minute ago. I could log in again at once, and
  no job noticed, but now there is an alarm. Please get us back to two working
  management boards, without touching the traffic.
hints:
  - "`smb-state show` gives the role of each card. The CM LEDs of the sCTRL show which is master."
  - The card that was master has stopped, and the standby has taken over. Is it broken, or only hung?
  - "`slot reset` restarts one card. The reset buttons restart the whole chassis."
goals:
  - name: One management card is master, and the other stands by.
    cli: smb-state show
    expect: {contains: [master, standby]}
    otherwise: There is no standby management card.
solution:
  - cli: smb-state show
  - name: Restart only the hung card.
    cli: [slot reset $card, y]
  - do: wait
  - cli: smb-state show
wrong:
  - do: press sw1/$card/latch
  - do: wait
  - do: pull sw1/$card
debrief: |
  The software of $card had hung. The standby card took over its address and the SM,
  which is why the login dropped. The switch chips forward by themselves, so traffic
  never stopped, and a reset of one card does not stop it either. The chassis's reset
  button would have cured the card too, at the cost of all 288 links.
