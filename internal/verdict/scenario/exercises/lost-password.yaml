format: 1
name: lost-password
title: Nobody knows the passwords
level: intermediate
pick:
  secret: "[100000-100400]"
lab: isr9024d-m
setup:
  - cli: [password update admin, gone-a$secret, gone-a$secret, password update enable, gone-e$secret, gone-e$secret]
ticket: |
  The colleague who set up the ISR 9024D-M has left, and nobody knows the passwords
  of admin and enable. Get in through the serial console, and give both accounts new
  passwords of your own. Jobs are running, and the switch's settings must stay.
hints:
  - Watch the serial console while the management card starts. Its boot loader offers a key for a few seconds.
  - "`isrsim press sw1/reset --hold 3s` restarts only the management card. Press Ctrl-B on the console at once, and type `help`."
  - After `reset-passwords` and `boot`, log in as enable, password voltaire. `password update USER` sets a new one.
goals:
  - name: The passwords were recovered on the serial console.
    cli: event-log show all
    expect: {contains: factory passwords restored from the boot loader}
    otherwise: The passwords have not been recovered on the serial console.
  - name: The accounts admin and enable have passwords of their own.
    cli: [config, security, user show]
    expect: {matches: ['^admin +admin +own', '^enable +enable +own']}
    otherwise: The accounts admin and enable need passwords of their own; the factory's are public.
solution:
  - name: A short press restarts the management card, and traffic goes on.
    do: press sw1/reset --hold 3s
  - name: On the console this is Ctrl-B, and the next two are typed at its prompt.
    do: loader sw1 stop
  - do: loader sw1 reset-passwords
  - do: loader sw1 boot
  - do: wait
  - cli: [password update admin, new-admin-secret, new-admin-secret, password update enable, new-enable-secret, new-enable-secret]
wrong:
  - do: press sw1/reset --hold 3s
  - do: loader sw1 stop
  - do: loader sw1 reset-passwords
  - do: loader sw1 boot
  - do: wait
debrief: |
  Whoever holds the serial cable and can restart the card owns the switch, so a terminal
  server needs protection of its own. The loader changed only the passwords. A press of
  6 seconds, or a power cycle, would have led to the same prompt, and dropped every link.
