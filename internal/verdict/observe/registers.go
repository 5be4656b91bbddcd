package observe

import (
	"fmt"
	"strconv"

	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/sma"
)

// healthRegister is one of Mellanox's access registers that tell of health. Each is a source of its own, under its name.
type healthRegister struct {
	name    string
	surface Surface
	kind    firmware.ObjectKind
	// ofChip notes values by names within the chip, and ofPort returns one for each port.
	ofChip func(chip *sma.Agent, note func(name, value string))
	ofPort func(chip *sma.Agent, port int) string
}

var healthRegisters = []healthRegister{
	{name: "MTMP", surface: firmware.Sensors, kind: firmware.Measurement, ofChip: func(chip *sma.Agent, note func(name, value string)) {
		if reading, measured := chip.Platform.Temperature(); measured {
			note("temperature", fmt.Sprintf("%.0f", reading.Now))
		}
	}},
	{name: "MFSM", surface: firmware.Sensors, kind: firmware.Measurement, ofChip: func(chip *sma.Agent, note func(name, value string)) {
		for index, rpm := range chip.Platform.FanRPMs() {
			note("tachometer "+strconv.Itoa(index+1), fmt.Sprintf("%.0f", rpm))
		}
	}},
	{name: "FORE", surface: firmware.Alarms, kind: firmware.State, ofChip: func(chip *sma.Agent, note func(name, value string)) {
		for index, rpm := range chip.Platform.FanRPMs() {
			if rpm == 0 {
				note("tachometer "+strconv.Itoa(index+1), "under its limit")
			}
		}
	}},
	{name: "MSPS", surface: firmware.Parts, kind: firmware.State, ofChip: func(chip *sma.Agent, note func(name, value string)) {
		for index, supply := range chip.Platform.Supplies() {
			note("psu"+strconv.Itoa(index), fmt.Sprintf("present %t, DC %t", supply.Present, supply.Delivers))
		}
	}},
	{name: "PDDR", surface: firmware.Ports, kind: firmware.State, ofPort: func(chip *sma.Agent, number int) string {
		port := chip.Node().Port(number)
		_, message := sma.LinkTrouble(port)
		if port.Peer() != nil {
			message += ", " + port.Width().String() + " " + port.Speed().String()
		}
		return message
	}},
	{name: "PPCNT", surface: firmware.Counters, kind: firmware.Count, ofPort: func(chip *sma.Agent, number int) string {
		port := chip.Node().Port(number)
		errors, _ := chip.PhysicalErrors(port)
		return fmt.Sprintf("%d symbol errors, down %d times", errors, chip.Counter(port, mad.LinkDowned))
	}},
}

func (r *Reader) readRegister(register healthRegister, nodes []found) sheet {
	read := values{register.surface, register.kind, "", map[string]string{}}
	for _, n := range nodes {
		if !n.chip.HasRegisters() || n.chip.Ignores(registerQuery) {
			continue
		}
		node := n.chip.Node()
		if register.ofChip != nil {
			register.ofChip(n.chip, func(name, value string) { read.byName[node.Name+" "+name] = value })
			continue
		}
		for number := 1; number <= node.Spec().Ports; number++ {
			read.byName[r.portNames[portKey{node.Name, number}]] = register.ofPort(n.chip, number)
		}
	}
	return read
}
