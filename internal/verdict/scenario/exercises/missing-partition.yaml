format: 1
name: missing-partition
title: Subnet up, but no IP
level: advanced
pick:
  pkey: "[10-99]"
cases:
  - slip: partition ipoib set default disable
    repair: partition ipoib set default enable
    found: The default partition had lost its IPoIB broadcast group, so there was nothing to join.
  - slip: partition delete default
    repair: partition default restore
    found: The default partition had been deleted, and its IPoIB broadcast group with it.
  - slip: partition ipoib set default enable rate 20
    repair: partition ipoib set default enable rate 10
    found: The default partition's broadcast group asked for 20 Gb/s, and these links carry 10.
lab: isr9096
setup:
  - cli: [config, sm, partition add storage 0x$pkey ipoib, $slip]
  - do: advance 1m
ticket: |
  I tidied up the SM's settings and added a partition for the storage network, which has
  to stay. Now every port is Active and the SM says that the subnet is up, but no host has
  IP over InfiniBand any more.
hints:
  - IPoIB starts by joining a broadcast group. `multicast show` and `multicast refused show`.
  - The group that hosts ask for belongs to the default partition. `partition show`.
  - Under `config`, `sm`, `partition ipoib set` changes a group, and `partition default restore` brings back the default partition as the factory makes it.
goals:
  - name: The storage partition stays.
    cli: partition show
    expect: {contains: storage}
    otherwise: The storage partition is gone.
solution:
  - cli: [partition show, multicast show]
  - cli: [config, sm, $repair]
  - do: advance 2m
wrong:
  - cli: sweep start
  - do: advance 2m
debrief: |
  $found
  Ports go Active whatever the partitions say, so "subnet up" proves little. The SA
  refused every join, and `multicast refused show` gave its reason.
