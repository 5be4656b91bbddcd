format: 1
name: first-login
title: "First login: give a new switch its address"
level: beginner
pick:
  subnet: "[10-60]"
  number: "[20-200]"
lab: isr9024d-m
ticket: |
  The new ISR 9024D-M is racked and powered, but nobody can find it on the
  management network. Its serial cable is connected. Please give it the address
  10.$subnet.0.$number, mask 255.255.255.0, with the gateway 10.$subnet.0.1.
hints:
  - Use the switch's console, which is its serial port. Log in as admin, password 123456.
  - Settings need privileged mode (`enable`, password voltaire) and then `config`. A `?` lists what a mode offers.
  - The address is under `interface fast`, and the gateway under `route`.
goals:
  - name: The management port has the ticket's address and mask.
    cli: [config, interface, ip-address show]
    expect: {matches: ['10\.$subnet\.0\.$number$$', '255\.255\.255\.0']}
    otherwise: The management port does not have the address and mask of the ticket.
  - name: The default gateway is the ticket's.
    cli: [config, interface, ip-address show]
    expect: {matches: 'gateway.* 10\.$subnet\.0\.1$$'}
    otherwise: The default gateway is not the ticket's.
solution:
  - name: A new switch has a factory address.
    cli: [config, interface, ip-address show]
  - name: Set the address, then a gateway within its subnet.
    cli: [config, interface fast, ip-address-fast set 10.$subnet.0.$number 255.255.255.0, exit, route, default-gw fast set 10.$subnet.0.1]
wrong:
  - cli: [config, interface fast, ip-address-fast set 10.$subnet.0.$number 255.255.255.0]
debrief: |
  A switch leaves the factory with an address that rarely fits, so the first login
  is on the serial port. Each setting goes to flash as it is made; there is no
  save command. None of this touches InfiniBand traffic: management is out of band.
