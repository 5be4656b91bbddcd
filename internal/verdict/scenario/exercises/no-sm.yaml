format: 1
name: no-sm
title: Green lights, no network
level: beginner
pick:
  leaf: leaf[1-4]
lab: |
  format: 1
  fat_tree: {spine_model: isr9024d, leaves: 4, leaf_model: isr9024d, uplinks: 4, hosts: 32}
  chassis:
    $leaf: {model: isr9024d-m, config: {sm: {enabled: false}}}
ticket: |
  Since the power work, nothing on the cluster can talk over InfiniBand. Every cable
  has a green light at both ends, so it can't be the cabling.
hints:
  - Green is only the physical link. What about the amber LEDs?
  - Ports in the state Init have a link, but nobody has given them an address.
  - Only one switch has a management card, and so a console. It is the ISR 9024D-M. Try `sm-info show` there. The setting is under `config`, `sm`.
solution:
  - name: The ports are in Init, and the only SM is disabled.
    chassis: $leaf
    cli: [port show 1, sm-info show]
  - chassis: $leaf
    cli: [config, sm, sm-info mode set enable]
  - do: wait
wrong:
  - do: power cycle $leaf
debrief: |
  No subnet manager was running. Links train by themselves as far as Init; only an SM
  assigns LIDs, fills the forwarding tables and takes ports to Active, which lights the
  amber LED. A subnet goes on working without its SM until something restarts, so a
  disabled SM can go unnoticed until the next power cut.
