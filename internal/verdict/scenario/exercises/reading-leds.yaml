format: 1
name: reading-leds
title: Reading the LEDs
level: beginner
pick:
  host: h[1-96]
  other: h[1-96]
lab: isr9096
setup:
  - do: unplug $host/1
  - cli: port disable $other.peer.local
ticket: |
  Two compute nodes have been missing from the cluster since the cabling work on
  Friday. I don't know which; the scheduler only shows the count. Both servers are
  switched on. Can you have a look at the switch?
hints:
  - Each port has two LEDs. Green is the physical link and amber the logical one. Find the ports where both are dark.
  - A dark port has no cable, a cable with nothing at its far end, or has been switched off. `port show` in the CLI tells Polling from Disabled.
  - Follow each dark port's cable to its host. One host has its plug out; the other's switch port needs `port enable`.
solution:
  - name: Two ports are dark. One is Polling, so it hears no partner; the other is Disabled.
    cli: port show state Down
  - name: The cable of the Polling port is out at the host.
    do: plug $host/1
  - cli: port enable $other.peer.local
  - do: wait
wrong:
  - do: replace $host/1
  - do: replace $other/1
debrief: |
  The cable of $host was out at the server, and $other.peer had been disabled.
  The LEDs look the same for both, and the physical state tells them apart: a
  Polling port is calling for a partner, and a Disabled one is not even trying.
