format: 1
name: blade-without-link
title: A repaired blade has no link
level: intermediate
pick:
  bay: "[2-16]"
lab: |
  format: 1
  base: c7000-ddr
  chassis:
    sw1:
      slots:
        interconnect[1-2]: HP-Ethernet
        interconnect[3-4]: HP-FC
        blade$bay: {mezzanine: 1}
may_disturb: h$bay
ticket: |
  h$bay is back from having its system board changed. It boots, and `ibstat` finds its
  adapter, but the port stays Down. A blade has no cable that we could check.
hints:
  - "The blade's amber LED is lit. `show server status $bay` on the Onboard Administrator names the check that fails."
  - "Compare `show server port map $bay` with that of a good blade. Which interconnect bay does the adapter face?"
  - "The InfiniBand module is in bays 5 and 6, which only mezzanine slot 2 leads to. Shut the blade down, pull it, and move the card with `mezzanine`."
solution:
  - cli: show server status $bay
  - name: The adapter is in mezzanine slot 1, and so faces the Fibre Channel module in bay 3.
    cli: show server port map $bay
  - name: A good blade has it in slot 2.
    cli: show server port map 1
  - cli: poweroff server $bay
  - do: wait
  - do: pull sw1/blade$bay
  - do: mezzanine sw1/blade$bay 2
  - do: insert sw1/blade$bay
  - do: wait
wrong:
  - do: pull sw1/blade$bay
  - do: insert sw1/blade$bay
debrief: |
  The adapter had been put back into mezzanine slot 1. The midplane leads each mezzanine slot
  to fixed interconnect bays, the same for every blade, so it faced a Fibre Channel module.
  No part was broken, and another bay for the blade would have changed nothing.
