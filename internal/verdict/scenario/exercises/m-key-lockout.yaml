format: 1
name: m-key-lockout
title: Locked out by an M_Key
level: expert
pick:
  leaf: leaf[1-3]
  key: "[4096-9999]"
lab: |
  format: 1
  fat_tree: {spine_model: isr9096, leaves: 3, leaf_model: isr9024-m, hosts: 36}
  chassis:
    $leaf:
      config: {sm: {enabled: true, priority: 12, m_key: $key, m_key_protection: 2, m_key_lease_seconds: 0}}
setup:
  - chassis: $leaf
    cli: [config, sm, sm-info mode set disable]
  - do: advance 5m
ticket: |
  A contractor tried out "fabric security" last week, and says that he turned it off
  again. Running jobs are fine. But ibnetdiscover gets no answer, and the SM of sw1
  sees no fabric. We want no keys at all, and we cannot restart anything.
hints:
  - Links are Active and data flows, but management packets get no answer, not even a refusal. That is how a port treats a wrong M_Key.
  - The key is in the ports, not in the SM that set it. It stays after that SM has gone, for ever if its lease is 0. Look at `sm-info show` on every managed switch.
  - Only an SM that knows the key can remove it. Enable that SM again, let it take over, set its M_Key to 0, and then disable it.
goals:
  - name: The SM of sw1 manages the whole fabric, without a key.
    cli: sm-info show
    expect: {matches: ['state += master', 'm key += none', '36 adapters']}
    otherwise: The SM of sw1 does not manage the whole fabric without a key.
solution:
  - name: The SM here is disabled, but still has its key.
    chassis: $leaf
    cli: sm-info show
  - chassis: $leaf
    cli: [config, sm, sm-info mode set enable]
  - do: advance 2m
  - name: As master, it can now take the key out of the ports.
    chassis: $leaf
    cli: [config, sm, m-key set 0]
  - do: advance 1m
  - chassis: $leaf
    cli: [config, sm, sm-info mode set disable]
  - do: advance 5m
  - cli: sm-info show
wrong:
  - cli: [config, sm, sm-info priority set 15, m-key set 0]
  - do: advance 10m
debrief: |
  The SM of $leaf had written the M_Key $key into every port, at protection level 2 and
  with a lease of 0. At that level even reads are dropped. Disabling the SM left the keys
  behind. With a lease, a port lowers its guard when the key's owner stays away that long;
  with none, only the old key or a loss of power opens it.
