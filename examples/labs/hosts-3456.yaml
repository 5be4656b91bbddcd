# Twelve ISR 9288s over 288 ISR 9024s, non-blocking: 3,456 hosts on 720 switch chips.
format: 1
fat_tree:
  spines: 12
  leaves: 288
  hosts: 3456
