# One ISR 9288 over 32 ISR 9024s: 653 hosts on 68 switch chips, as the preset fabric-721.
format: 1
fat_tree:
  leaves: 32
  hosts: 653
