format: 1
modern_pma: true
chassis:
  sw1: {model: switch-4-ddr, chip: {guid: 0x0002c90200000010, lid: 1}}
hosts:
  h1: {guid: 0x0002c90200001000, lid: 2}
  h2: {guid: 0x0002c90200002000, lid: 3}
cables:
  sw1/[1-2]: h[1-2]/1
twin:
  sm:
    port_guid: 0x0002c90200002001
    priority: 12
    partitions:
      - name: default
        pkey: 32767
        others: full
        members: [{port_guid: 0x0002c90200001001, membership: limited}]
        sl: 1
        ipoib: true
        rate_gbps: 10
        mtu_bytes: 2048
    groups:
      - {gid: "ff12:401b:ffff::ffff:ffff", lid: 49153, pkey: 65535, rate: 3, mtu: 4, sl: 1, members: [0x0002c90200002001]}
  chips:
    - {guid: 0x0002c90200001000, init: [1], pkeys: {1: 0x7fff}}
    - {guid: 0x0002c90200002000, active: [1], multicast_packets: {1: 100 500}}
    - {guid: 0x0002c90200000010, active: [0, 2], init: [1], routes: ff00ff02, multicast: {0xc001: 2 3}}
