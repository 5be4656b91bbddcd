// Package soak wears labs out: with random actions, and with weeks of virtual time.
//
// Each round of 1,000 random actions has its own seed and lab: a preset with some of its hosts, or a ring of four switches
// with three SMs. The actions are hands-on work, every kind of fault, traffic, clock advances, the commands that the
// switch's help lists, Gets and Sets of every attribute, registrations with the SA, and garbled commands and MADs.
// Nothing is sent to a trap or syslog receiver. These checks are made:
//
//   - After each action, each link agrees with its far end, its cable and its power.
//   - After one in ten, one port reads the same from its chip, its LEDs, the CLI, the control API, SNMP and PortInfo by MAD.
//   - Before one repair in four, the lab can be saved, and the saved lab starts.
//   - A repair comes after at most 150 actions. Within an hour of virtual time the lab then settles with one master and
//     no alarm. All hosts are Active and joined, and all pairs reachable.
//   - After one action in 25 (-cut), a lab is loaded from a checkpoint. It equals the original in every field, by
//     reflection, both then and when it has been played on to the next cut.
//   - After each round its recording is replayed, and also rewound to a random action and played forward. Both times the
//     events, ports, counters, tables, sensors and flash are the same.
package soak
