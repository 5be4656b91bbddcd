format: 1
name: missing-partition
title: Subnet up, but no IP
level: advanced
pick:
  pkey: "[10-99]"
lab: isr9096
setup:
  - cli: [config, sm, partition add storage 0x$pkey ipoib, partition delete default]
  - do: advance 1m
ticket: |
  I tidied up the SM's settings and added a partition for the storage network, which has
  to stay. Now every port is Active and the SM says that the subnet is up, but no host has
  IP over InfiniBand any more.
hints:
  - IPoIB starts by joining a broadcast group. `multicast show` and `multicast refused show`.
  - The group that hosts ask for belongs to a partition. `partition show`.
  - Under `config`, `sm` there is a command that brings the default partition back.
goals:
  - do: status
    expect: {json: {joined_hosts: 96}}
    otherwise: Not every host has joined the IPoIB broadcast group.
  - cli: partition show
    expect: {contains: storage}
    otherwise: The storage partition is gone.
solution:
  - cli: [partition show, multicast show]
  - cli: [config, sm, partition default restore]
  - do: advance 2m
wrong:
  - cli: sweep start
  - do: advance 2m
debrief: |
  The default partition had been deleted, and its IPoIB broadcast group with it. Ports go
  Active whatever the partitions say, so "subnet up" proves little: hosts were limited
  members, able to reach the SM and nobody else.
