format: 1
name: duplicate-guid
title: A node that is up but not there
level: advanced
pick:
  host: h[49-96]
  twin: h[2-48]
lab: isr9096
faults:
  - duplicate-guid $host of=$twin
ticket: |
  One server came back from repair with a refurbished adapter. It has a green light but
  never an amber one, and reboots do not help. The SM is running; every other host is
  fine, and should stay so.
hints:
  - The port stays in Init, so the SM has chosen not to activate it. Ask it why.
  - "`bad-ports show`. Two ports are named; only one of them is not working."
  - A GUID is burned into the adapter. Replace the adapter of the host that is not Active.
solution:
  - cli: bad-ports show
  - name: Of the two, this is the one in Init.
    do: port $host.peer
  - do: replace $host
  - do: wait
  - cli: [bad-ports clear]
wrong:
  - do: power cycle $host
  - do: wait
  - cli: [bad-ports clear]
debrief: |
  The adapter of $host had the GUID of $twin. An SM knows nodes only by GUID, so the
  second looks like the first in two places at once. It keeps the one that it knew, and
  lists the other as DUPLICATE_HCA_GUID. Only a new or reprogrammed part mends that.
