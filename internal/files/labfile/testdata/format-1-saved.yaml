# As `isrsim save` wrote it. It is frozen: later releases must read it as it is.
format: 1
profiles:
  - {format: 1, boards: [{model: Mine, like: HCA-400}]}
ambient: 27.5
lmc: 1
modern_pma: true
listen: {address: 127.0.0.1, web: ':18288'}
chassis:
  core:
    model: isr9096
    serial: C100
    guid: 0x0008f10400aa0000
    slots:
      smb1: {model: sMB, serial: VLT0000011}
      smb2: {model: sMB, serial: VLT0000012}
      sctrl:
        model: sCTRL
        serial: VLT0000009
        jacks:
          eth2: false
      fabric1:
        model: sFB-4
        serial: VLT0000013
        chips:
          - guid: 0x0008f10400400011
            lid: 1
            ports:
              1:
                counters: {XmitData: 23616, RcvData: 23544, XmitPackets: 328, RcvPackets: 327}
              2:
                counters: {XmitData: 360, RcvData: 288, XmitPackets: 5, RcvPackets: 4}
              3:
                counters: {XmitData: 360, RcvData: 504, XmitPackets: 5, RcvPackets: 7}
              4:
                counters: {XmitData: 6624, RcvData: 6624, XmitPackets: 92, RcvPackets: 92}
              6:
                counters: {XmitData: 288, RcvData: 288, XmitPackets: 4, RcvPackets: 4}
              19:
                counters: {XmitData: 720, RcvData: 720, XmitPackets: 10, RcvPackets: 10}
              20:
                counters: {XmitData: 720, RcvData: 720, XmitPackets: 10, RcvPackets: 10}
              21:
                counters: {XmitData: 720, RcvData: 720, XmitPackets: 10, RcvPackets: 10}
      fabric2:
        model: sFB-4
        serial: VLT0000001
        power: off
        chips:
          - {guid: 0x0008f10400400005}
      fabric3:
        model: sFB-4
        serial: VLT0000002
        badly_seated: true
        chips:
          - {guid: 0x0008f10400400009}
      fabric4:
        model: sFB-4
        serial: VLT0000003
        latched: true
        chips:
          - {guid: 0x0008f1040040000d}
      line1:
        model: sLB-24
        serial: L100
        chips:
          - guid: 0x0008f10400ab0000
            system_guid: 0x0008f10400ac0000
            vendor_id: 0x02c9
            device_id: 0xb924
            description: 'line: one'
            firmware: 1.0.6
            enhanced_port0: true
            lid: 100
            ports:
              1:
                counters: {XmitData: 288, RcvData: 360, XmitPackets: 4, RcvPackets: 5}
              2:
                counters: {XmitData: 23544, RcvData: 23616, XmitPackets: 327, RcvPackets: 328}
              3:
                counters: {XmitData: 504, RcvData: 360, XmitPackets: 7, RcvPackets: 5}
              15:
                counters: {XmitData: 7632, RcvData: 7632, XmitPackets: 106, RcvPackets: 106}
              19:
                counters: {XmitData: 792, RcvData: 792, XmitPackets: 11, RcvPackets: 11}
              20: {disabled: true}
              21:
                width: 1X
                counters: {SymbolErrors: 77, XmitData: 7776, RcvData: 7776, XmitPackets: 108, RcvPackets: 108}
          - guid: 0x0008f104003f0003
            lid: 2
            ports:
              1:
                counters: {XmitData: 6624, RcvData: 6624, XmitPackets: 92, RcvPackets: 92}
              3:
                counters: {XmitData: 288, RcvData: 288, XmitPackets: 4, RcvPackets: 4}
              13: {disabled: true, width: 1X}
      line2:
        model: sLB-24
        serial: VLT0000005
        pulled: true
        chips:
          - {guid: 0x0008f104003f0004}
          - {guid: 0x0008f104003f0005}
      line3: empty
      line4: {model: sRBD, serial: VLT0000006}
      psu1: {model: sPSU, serial: VLT0000016}
      psu2: {model: sPSU, serial: VLT0000017}
      psu3: {model: sPSU, serial: VLT0000018}
      psu4: {model: sPSU, serial: VLT0000008, unplugged: true}
      sfu8: {model: sFU-8-9096, serial: VLT0000019}
      line4/blade1:
        model: FCR
        serial: VLT0000007
        chips:
          - guid: 0x0008f10400420004
            lid: 12
            lmc: 2
            ports:
              1:
                counters: {XmitData: 720, RcvData: 720, XmitPackets: 10, RcvPackets: 10}
      line4/blade2:
        model: IPR
        serial: VLT0000014
        chips:
          - guid: 0x0008f10400420008
            lid: 8
            lmc: 2
            ports:
              1:
                counters: {XmitData: 720, RcvData: 720, XmitPackets: 10, RcvPackets: 10}
      line4/blade3:
        model: IPR
        serial: VLT0000015
        chips:
          - guid: 0x0008f1040042000c
            lid: 4
            lmc: 2
            ports:
              1:
                counters: {XmitData: 720, RcvData: 720, XmitPackets: 10, RcvPackets: 10}
    midplane:
      line1/chip1/1: {to: 2}
      line1/chip2/1: {width: 1X, speed: SDR}
      line1/chip1/2: {to: 1}
      line1/chip2/2: {broken: true}
    software: {version: 3.4.9, build: 512, date: "2008-03-01T14:30:00Z"}
    config:
      access:
        accounts:
          - name: guest
            level: guest
            password: factory
          - name: admin
            level: admin
            password: $2b$04$VW0f.oiCYcoVixkZAXV5HOyyo2F4tBZdIqTVatVgz2jExyGt3ibpS
            ssh_keys:
              - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMqD/xESLb+H/ELdahOlN8r736dW1aAZ05/a37xU3WfO
          - name: enable
            level: enable
            password: factory
        idle_seconds: 120
        legacy_ssh: true
      clock:
        ntp: true
        ntp_server: 127.0.0.1
      contact: operations
      ftp:
        password: not-a-secret
        server: 127.0.0.1
        username: images
      location: 'row: #3'
      name: core-1
      network:
        address: 10.1.0.5/24
        gateway: 10.1.0.1
      ports:
        line1/12:
          disabled: true
          width: 1X
          speed: SDR
      sm:
        algorithm: up-down
        bad_ports_mode: isolate
        lmc: 2
        m_key: 4660
        m_key_lease_seconds: 30
        m_key_protection: 1
        partitions:
          - name: default
            pkey: 32767
            others: full
            members: null
            sl: 0
            ipoib: true
            rate_gbps: 2.5
            mtu_bytes: 1024
          - name: storage
            pkey: 16
            others: limited
            members:
              - port_guid: "0x0002c90300aa0009"
                membership: full
            sl: 1
            ipoib: true
            rate_gbps: 10
            mtu_bytes: 2048
        pm:
          enabled: false
          poll_seconds: 45
          thresholds:
            ExcessiveBufferOverruns: 0
            LinkDowned: 0
            LinkErrorRecoveries: 0
            LocalLinkIntegrityErrors: 0
            RcvConstraintErrors: 0
            RcvErrors: 0
            RcvRemotePhysicalErrors: 0
            RcvSwitchRelayErrors: 0
            SymbolErrors: 99
            VL15Dropped: 0
            XmitConstraintErrors: 0
            XmitDiscards: 0
        priority: 9
        sa_key: 8
        sm_key: 7
        subnet_prefix: 18338657682652659713
        sweep_seconds: 20
        verbosity: quiet
      snmp:
        communities:
          - lab
        enabled: false
        traps:
          - address: 127.0.0.1:10162
            version: v3
            principal: monitor
        users:
          - name: monitor
            auth: sha
            auth_passphrase: not-a-secret
            privacy: aes
            privacy_passphrase: nor-is-this
      syslog:
        facility: local3
        receivers:
          - address: 127.0.0.1:10514
            severity: warning
      telnet: false
    listen: {ssh: ':12222', telnet: '127.0.0.1:12323', snmp: ':11161'}
  edge:
    model: isr9024d-m
    serial: VLT0000021
    guid: 0x0008f10400ad0000
    chip:
      guid: 0x0008f10400ad0000
      lid: 104
      ports:
        1:
          counters: {XmitData: 792, RcvData: 792, XmitPackets: 11, RcvPackets: 11}
        3: {speed: SDR}
        24:
          counters: {XmitData: 7776, RcvData: 7776, XmitPackets: 108, RcvPackets: 108}
    board_serial: B100
    slots:
      card: {model: card-9024, serial: VLT0000022}
      psu1: {model: PSU-9024, serial: VLT0000023}
      psu2: {model: PSU-9024, serial: VLT0000024}
      fan: {model: FAN-9024, serial: VLT0000025}
    software: {version: 3.4.5, build: 467, date: "2007-10-09T11:00:00Z"}
    config:
      clock:
        offset_seconds: 60
      sm:
        enabled: false
  spare:
    model: switch-8-qdr
    serial: VLT0000026
    guid: 0x0002c90200700002
    power: off
    chip: {guid: 0x0002c90200700002}
    board_serial: VLT0000027
  blades:
    model: c7000-ddr
    serial: VLT0000028
    guid: 0x0002c90200400002
    slots:
      module:
        model: HP-4X-DDR
        serial: VLT0000029
        chips:
          - guid: 0x0002c90200400002
            lid: 3
            ports:
              1:
                counters: {XmitData: 792, RcvData: 792, XmitPackets: 11, RcvPackets: 11}
              17:
                counters: {XmitData: 7632, RcvData: 7632, XmitPackets: 106, RcvPackets: 106}
      blade1: BL-DDR
      blade2: empty
      blade3: empty
      blade4: empty
      blade5: empty
      blade6: empty
      blade7: empty
      blade8: empty
      blade9: empty
      blade10: empty
      blade11: empty
      blade12: empty
      blade13: empty
      blade14: empty
      blade15: empty
      blade16: empty
      psu1: {model: PSU-c7000, serial: VLT0000031}
      psu2: {model: PSU-c7000, serial: VLT0000032}
      psu3: {model: PSU-c7000, serial: VLT0000033}
      psu4: {model: PSU-c7000, serial: VLT0000034}
      psu5: {model: PSU-c7000, serial: VLT0000035}
      psu6: {model: PSU-c7000, serial: VLT0000036}
      fan1: {model: FAN-c7000, serial: VLT0000037}
      fan2: {model: FAN-c7000, serial: VLT0000038}
      fan3: {model: FAN-c7000, serial: VLT0000039}
      fan4: {model: FAN-c7000, serial: VLT0000040}
      fan5: {model: FAN-c7000, serial: VLT0000041}
      fan6: {model: FAN-c7000, serial: VLT0000042}
      fan7: {model: FAN-c7000, serial: VLT0000043}
      fan8: {model: FAN-c7000, serial: VLT0000044}
      fan9: {model: FAN-c7000, serial: VLT0000045}
      fan10: {model: FAN-c7000, serial: VLT0000046}
hosts:
  login:
    adapter: Mine
    serial: H100
    guid: 0x0002c90300aa0000
    description: login mthca0
    firmware: 4.8.200
    lid: 200
    lmc: 2
    ports:
      1:
        guid: 0x0002c90300aa0009
        counters: {XmitData: 792, RcvData: 792, XmitPackets: 11, RcvPackets: 11}
      2: {lid: 204, lmc: 2}
  gateway:
    adapter: hca-1-ddr
    serial: VLT0000048
    router: true
    guid: 0x0002c90300800100
    lid: 20
    lmc: 2
    ports:
      1:
        counters: {XmitData: 792, RcvData: 792, XmitPackets: 11, RcvPackets: 11}
  dark: {adapter: HCA-400, serial: VLT0000049, power: off, guid: 0x0008f10403960008}
  blade:
    bay: blades/blade1
    serial: VLT0000030
    guid: 0x0002c90200600004
    lid: 16
    lmc: 2
    ports:
      1:
        counters: {XmitData: 792, RcvData: 792, XmitPackets: 11, RcvPackets: 11}
cables:
  core/line1/1: login/1
  core/line1/2: login/2
  core/line1/3: {to: edge/24, width: 1X}
  core/line1/4: blades/module/1
  edge/1: {to: gateway/1, speed: SDR}
  edge/2: {to: dark/1, loose: to}
faults:
  - {kind: sensor-failure, target: core/line2}
  - {kind: bad-cable, target: edge/2, rate: "20"}
traffic:
  - pattern: pair
    hosts: [login, blade]
    rate: "2"
    size: "2048"
