format: 1
name: cable-or-board
title: A cable or a board?
level: intermediate
pick:
  host: h[1-20]
  old: h[25-44]
cases:
  - {fault: bad-cable $host/1, right: $host.peer, other: $host, disturbed: $host, found: the cable of $host, prepare: wait}
  - {fault: bad-port $host/1, right: $host, other: $host.peer, disturbed: $host, found: the adapter of $host, prepare: wait}
  - {fault: bad-port $host.peer, right: $host.peer.up, other: $host.peer, disturbed: $host.peer.up, found: the line board's port $host.peer, prepare: press $host.peer.up/latch}
lab: |
  format: 1
  base: isr9096
  hosts:
    $old: {ports: {1: {counters: {SymbolErrors: 36905, RcvErrors: 15641, LinkDowned: 23}}}}
faults:
  - $fault
setup:
  - do: advance 5m
may_disturb: [$disturbed, h96]
ticket: |
  Jobs keep failing with retry errors. The error counters point at more than one port,
  and one has tens of thousands. Last time we replaced a whole line board for nothing.
  h96 is idle, if you need its port or cable for a test.
hints:
  - Counters add up since they were last cleared. Clear them, wait some minutes, and look again. Only those that grow matter.
  - A link is a cable and two ports, and errors show at both ends whichever is at fault. Change one of the three at a time, with those of h96.
  - Move the host's cable to the switch port of h96 (unplug both at the switch, then plug the host's cable into the free port). If the errors stay behind, it is the board. If not, try the other cable.
solution:
  - name: Old counts say nothing. Clear, wait, compare.
    cli: [utilities, zero-counters]
  - do: advance 2m
  - cli: [utilities, error-find]
  - name: Exchange switch ports with the idle host. Each host keeps its own cable.
    do: unplug $host.peer
  - do: unplug sw1/line4/24
  - do: plug $host/1 sw1/line4/24
  - do: plug h96/1 $host.peer
  - do: wait
  - cli: [utilities, zero-counters]
  - do: advance 2m
  - name: Errors that stay at $host.peer are the board's. If they moved, they are the cable's or the adapter's.
    cli: [utilities, error-find]
  - name: Put the switch ends back, and exchange the host ends in their place.
    do: unplug $host.peer
  - do: unplug sw1/line4/24
  - do: plug $host/1 $host.peer
  - do: plug h96/1 sw1/line4/24
  - do: unplug $host/1
  - do: unplug h96/1
  - do: plug $host.peer h96/1
  - do: plug sw1/line4/24 $host/1
  - do: wait
  - cli: [utilities, zero-counters]
  - do: advance 2m
  - name: Errors that follow $host to a good port and cable are its adapter's.
    cli: [utilities, error-find]
  - name: Put all back as it was.
    do: unplug $host/1
  - do: unplug h96/1
  - do: plug $host.peer $host/1
  - do: plug sw1/line4/24 h96/1
  - name: Both tests together point at $found.
    do: $prepare
  - do: wait
  - do: replace $right
  - do: wait
wrong:
  - do: replace $old/1
  - do: replace $other
debrief: |
  The fault was in $found. The huge counts of $old were history: they did not grow.
  Both ends of a link count its errors, so the counters find the link but not the part.
  Moving one part at a time does, before a spare is spent.
