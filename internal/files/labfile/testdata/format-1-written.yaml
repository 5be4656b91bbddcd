# As a person writes it. It is frozen: later releases must read it as it is.
format: 1
name: by-hand
profiles: [profile.yaml]
base: site.net
listen: 127.0.0.1
chassis:
  edge[1-2]: isr9024d
  core:
    model: isr9096
    software: 3.3.0
    slots:
      line[2,4]: empty
hosts:
  node[08-10]: &usual
    switch: edge[1-2]
  io1:
    <<: *usual
    adapter: Mine
  io2: HCA-400
  old: {description: renamed}
cables:
  edge1/[1-22]: core/line1/[1-22]
  edge2/24: core/line3/1
  core/line3/2: io2
  core/line3/3: {to: site/8, loose: both}
faults:
  - {kind: dead-lanes, target: "node[09-10]/1", start: 5m}
traffic:
  - {pattern: all-to-all, hosts: ["node[08-10]"], for: 1h}
