# A generated fabric. It is frozen: later releases must read it as it is.
format: 1
fat_tree: {spines: 2, spine_model: isr9024d-m, leaves: 2, leaf_model: switch-8-ddr, uplinks: 2, hosts: 3, adapter: hca-1-ddr}
