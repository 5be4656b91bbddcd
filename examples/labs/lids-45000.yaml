# 45,000 LIDs: 41,820 hosts on 3,180 switch chips.
format: 1
fat_tree:
  spines: 30
  leaves: 2100
  hosts: 41820
