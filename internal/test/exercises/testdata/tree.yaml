format: 1
fat_tree: {spine_model: isr9096, leaves: 4, leaf_model: isr9024-m, uplinks: 2, hosts: 24}
