format: 1
name: narrow-link
title: One slow node
level: intermediate
pick:
  host: h[1-96]
lab: isr9096
faults:
  - dead-lanes $host/1
may_disturb: $host
ticket: |
  MPI jobs take four times as long whenever they land on one particular node, and that
  node also has no IP over InfiniBand. I lost the note with its name. All its LEDs
  looked fine.
hints:
  - The LEDs say that a link is up, not how wide it is.
  - "`width-check` under `utilities`, or `iblinkinfo`, shows the width of every link."
  - A 4X link that trains at 1X has a bad lane. Retraining does not bring a broken wire back.
solution:
  - cli: [utilities, width-check]
  - name: The broadcast group runs at 10 Gb/s, and refuses a port that cannot.
    cli: multicast refused show
  - do: replace $host.peer
  - do: wait
wrong:
  - cli: port reset $host.peer.local
debrief: |
  The cable from $host.peer to $host had dead lanes, so the link trained at 1X: 2.5
  Gb/s in place of 10. It was Active, with both LEDs lit. IPoIB failed because the SA
  refuses a join from a port slower than the group.
