format: 1
name: overheating
title: Overheating
level: intermediate
pick:
  room: "[43-45]"
cases:
  - {unit: sw1/sfu8, other: sw1/sfu4, fans: fan1, stalled: a stalled fan}
  - {unit: sw1/sfu4, other: sw1/sfu8, fans: "fan[1-4]", stalled: four stalled fans}
lab: |
  format: 1
  base: isr9288
  ambient: $room
  chassis:
    sw1:
      slots:
        $unit.last: {badly_seated: true}
faults:
  - fan-stall $other/$fans
setup:
  - do: advance 30m
ticket: |
  The boards of the ISR 9288 are too hot. The air conditioning failed last night;
  facilities can bring the room back to 22 °C (set the room's temperature). But the
  switch is rated for 45 °C and has been through this before. A colleague did
  something to the fans last week.
hints:
  - "`temperature show` and `alarms show`. A warm room is only one of the causes."
  - "`fans show`: how many of the twelve fans turn? One unit is not running at all, and the other is not whole."
  - Insert the loose unit fully first, so that one runs while you replace the other. Boards need some minutes to cool.
goals:
  - name: The room is between 15 and 27 °C.
    do: sensors
    expect: {matches: 'inlet +(1[5-9]|2[0-7])(\.\d)? C'}
    otherwise: The room is not back between 15 and 27 °C.
solution:
  - cli: [alarms show, temperature show]
  - name: First the loose unit, so that air moves while the other is out.
    do: insert $unit
  - do: replace $other
  - do: ambient 22
  - name: The boards have a thermal mass.
    do: advance 15m
wrong:
  - do: ambient 22
  - do: advance 30m
debrief: |
  Three things came together: a room at $room °C, $unit not pushed home, and $stalled
  in $other. The chassis has margin for any one. Cooling the room alone ends the heat
  alarms, and leaves most of the fans standing. The order matters: with the loose unit
  dead, pulling the other would have stopped all air. Dark LEDs prove nothing either:
  those for heat and fans are on the sFU-8, and need it to be seated.
