# Nine ISR 9288s over 648 ISR 9024s, 5:1 blocking: 12,960 hosts on 972 switch chips.
format: 1
fat_tree:
  spines: 9
  leaves: 648
  hosts: 12960
