format: 1
chassis:
  enc:
    model: c7000-ddr
    listen: {https: 127.0.0.1:8444}
