format: 1
name: saturated-counters
title: Six ports with errors, and one spare cable
level: intermediate
cases:
  - {bad: "14", other: "11"}
  - {bad: "12", other: "16"}
  - {bad: "15", other: "13"}
  - {bad: "13", other: "11"}
lab: |
  format: 1
  base: qm8790
  chassis:
    sw1:
      chip:
        lid: 100
        ports:
          "[11-16]":
            counters: {SymbolErrors: 65535, RcvErrors: 65535, LinkErrorRecoveries: 255, LinkDowned: 255, LocalLinkIntegrityErrors: 15}
  cables:
    sw1/[11-16]: {to: "h[11-16]", kind: optical, meters: 20}
faults:
  - bad-cable sw1/$bad rate=2
setup:
  - do: advance 2m
ticket: |
  Jobs in one rack fail now and then with retry errors. Its six nodes are on ports 11 to 16 of
  a QM8790, which has LID 100 and no CLI. Their error counters have stood at their maximum since
  the rack was recabled last year, and the vendor wants them left as they are. We have one spare
  optical cable. Please find the bad one with `mstlink`, and replace only that.
hints:
  - A full counter says that there were errors once. The switch's firmware knows whether there are any now.
  - "Run `mstlink -d lid-100 -p 11 -c` for each of the six ports, and read the recommendation. It needs mstflint 4.29 or later; without that, compare two runs of `perfquery -x 100 11`."
  - Only one port has bad signal integrity, and its symbol errors go on growing. `-m` gives that cable's serial number.
solution:
  - name: "`mstlink -d lid-100 -p $bad -c -m` reports bad signal integrity, and this serial number. The other five report no issue."
    do: port sw1/$bad
  - do: replace sw1/$bad
  - do: wait
  - name: The port has another serial number now, and `mstlink` finds no issue.
    do: port sw1/$bad
wrong:
  - do: replace sw1/$other
debrief: |
  The cable at sw1/$bad was bad. PortCounters stop at their maximum, so all six ports looked alike
  there. The access registers that `mstlink` reads have the link's present state, counts of 64
  bits, and the identity of the cable.
