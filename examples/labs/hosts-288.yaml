# One ISR 9288: 288 hosts on 36 switch chips.
format: 1
fat_tree:
  hosts: 288
