package snmp

import (
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

// Where each sort of entity starts among its slot's indexes. The slot itself has the first.
const chassisIndex, partOffset, chipOffset, fanOffset, portOffset, sensorOffset = 1, 1, 10, 50, 100, 500

// Values of PhysicalClass.
const classOther, classChassis, classContainer, classPSU, classFan, classSensor, classModule, classPort = 1, 3, 5, 6, 7, 8, 9, 10

var (
	entPhysicalEntry = mib2.with(47, 1, 1, 1, 1)
	entSensorEntry   = mib2.with(99, 1, 1, 1)
	entStateEntry    = mib2.with(131, 1, 1, 1)
)

// entity is a row of entPhysicalTable.
type entity struct {
	index, parent     uint32
	class, position   int
	name, description string
	model, serial     string
	replaceable       bool
	// slot is nil for what belongs to the chassis itself.
	slot     *chassis.Slot
	firmware *string
}

func entityIndex(e entity) oid { return oid{e.index} }

func (a *Agent) listEntities() []entity {
	sw := a.sw
	all := []entity{{index: chassisIndex, class: classChassis, position: -1, name: sw.Name(), description: sw.Model().Title, model: sw.Model().Product, serial: sw.Serial()}}
	sensed := map[string]bool{}
	addSensors := func(list []chassis.Sensor, slot *chassis.Slot, base, parent uint32) {
		for n, sensor := range list {
			if !sensed[sensor.Name] {
				sensed[sensor.Name] = true
				all = append(all, entity{index: base + sensorOffset + uint32(n), parent: parent, class: classSensor, position: n + 1, name: sensor.Name, description: path.Base(sensor.Name) + " sensor", slot: slot})
			}
		}
	}
	for n, p := range a.places() {
		container := entity{index: p.base, parent: chassisIndex, class: classContainer, position: n + 1, name: strings.TrimSpace(a.local(p.slot.Name()) + " slot"), description: string(p.slot.Spec().Kind) + " slot"}
		if drawer := p.slot.Parent(); drawer != nil {
			container.parent = a.known[drawer].base + partOffset
		}
		all = append(all, container)
		if p.slot.Connected() != nil {
			all = append(all, p.entities()...)
			addSensors(p.slot.Sensors(), p.slot, p.base, p.base+partOffset)
		}
	}
	addSensors(sw.Sensors(), nil, 0, chassisIndex)
	return all
}

func (p *place) entities() []entity {
	part, spec := p.slot.Part(), p.slot.Spec()
	own := entity{
		index: p.base + partOffset, parent: p.base, class: classModule, position: 1, name: p.slot.Name(), slot: p.slot,
		description: part.Model.Title, model: part.Model.Model, serial: part.Serial, replaceable: !spec.Fixed,
	}
	if class, special := map[hwprofiles.Kind]int{hwprofiles.PSU: classPSU, hwprofiles.FanUnit: classFan}[spec.Kind]; special {
		own.class = class
	}
	inside := func(offset uint32, class, number int, prefix, description string) entity {
		return entity{index: p.base + offset + uint32(number), parent: own.index, class: class, position: number, name: own.name + "/" + prefix + strconv.Itoa(number), description: description}
	}
	var all []entity
	for n, chip := range part.Chips {
		row := inside(chipOffset, classOther, n+1, "chip", "InfiniBand chip "+chip.Identity.NodeGUID.String())
		row.firmware, own.firmware = &chip.Identity.Firmware, &part.Chips[0].Identity.Firmware
		all = append(all, row)
	}
	for n := range part.Fans {
		all = append(all, inside(fanOffset, classFan, n+1, "fan", "fan"))
	}
	for n := range part.Sockets() {
		all = append(all, inside(portOffset, classPort, n+1, "", "InfiniBand port"))
	}
	return append(all, own)
}

func (a *Agent) addEntities() {
	a.entities = a.listEntities()
	only := func(keep func(entity) bool) []entity {
		return slices.DeleteFunc(slices.Clone(a.entities), func(e entity) bool { return !keep(e) })
	}
	addTable(&a.tree, entPhysicalEntry, a.entities, entityIndex, columns[entity]{
		2: func(e entity) binding { return display(e.description) },
		3: func(entity) binding { return pointer(nowhere) },
		4: func(e entity) binding { return integer(int(e.parent)) },
		5: func(e entity) binding { return integer(e.class) },
		6: func(e entity) binding { return integer(e.position) },
		7: func(e entity) binding { return display(a.local(e.name)) },
		8: func(entity) binding { return display("") },
		9: func(e entity) binding {
			if e.firmware == nil {
				return display("")
			}
			return display(*e.firmware)
		},
		10: func(e entity) binding {
			return displayIf(e.class == classChassis || e.isCard(), a.sw.Software().Version)
		},
		11: func(e entity) binding { return display(e.serial) },
		12: func(e entity) binding { return displayIf(e.model != "", "Voltaire") },
		13: func(e entity) binding { return display(e.model) },
		16: func(e entity) binding { return truth(e.replaceable) },
	})
	addTable(&a.tree, mib2.with(47, 1, 3, 2, 1), only(func(e entity) bool { return e.class == classPort }),
		func(e entity) oid { return oid{e.index, 0} },
		columns[entity]{2: func(e entity) binding { return pointer(ifEntry.with(1, e.index-portOffset)) }})
	addTable(&a.tree, mib2.with(47, 1, 3, 3, 1), only(func(e entity) bool { return e.parent != 0 }),
		func(e entity) oid { return oid{e.parent, e.index} },
		columns[entity]{1: func(e entity) binding { return integer(int(e.index)) }})
	a.tree.scalar(mib2.with(47, 1, 4, 1), func() binding { return ticks(a.refittedAt) })
	a.addSensors(only(func(e entity) bool { return e.class == classSensor }))
	a.addStates(only(func(e entity) bool { return e.model != "" }))
}

func displayIf(shown bool, s string) binding {
	if !shown {
		s = ""
	}
	return display(s)
}

func (e entity) isCard() bool {
	return e.model != "" && e.slot != nil && e.slot.Spec().Kind == hwprofiles.Management
}

func (a *Agent) reading(e entity) sensors.Reading {
	read := a.sw.Sensors
	if e.slot != nil {
		read = e.slot.Sensors
	}
	for _, sensor := range read() {
		if sensor.Name == e.name {
			return sensor.Reading
		}
	}
	return sensors.Reading{State: sensors.Off}
}

func (a *Agent) addSensors(rows []entity) {
	const other, units, ok, unavailable, nonoperational = 1, 9, 1, 2, 3
	types := map[sensors.Unit]int{sensors.Watts: 6, sensors.Celsius: 8, sensors.RPM: 10}
	addTable(&a.tree, entSensorEntry, rows, entityIndex, columns[entity]{
		1: func(e entity) binding { return integer(max(other, types[a.reading(e).Unit])) },
		2: func(entity) binding { return integer(units) },
		3: func(entity) binding { return integer(1) }, // values are in tenths
		4: func(e entity) binding { return integer(int(math.Round(10 * a.reading(e).Value))) },
		5: func(e entity) binding {
			// A stalled fan's sensor works, and reads 0.
			switch reading := a.reading(e); {
			case reading.State == sensors.Off:
				return integer(unavailable)
			case reading.State == sensors.Failed && reading.Unit == sensors.Celsius:
				return integer(nonoperational)
			}
			return integer(ok)
		},
		6: func(e entity) binding { return display(string(a.reading(e).Unit)) },
		7: func(entity) binding { return ticks(a.sw.Uptime()) },
		8: func(entity) binding { return gauge(0) }, // read on demand
	})
}

func (e entity) working() bool { return e.slot == nil || e.slot.Part().Working() }

// addStates adds entStateTable, for the chassis and its parts. The numbers are those of RFC 4268.
func (a *Agent) addStates(rows []entity) {
	const locked, shuttingDown, unlocked = 2, 3, 4
	const disabled, enabled = 2, 3
	const unknown, hotStandby, providingService = 1, 2, 4
	addTable(&a.tree, entStateEntry, rows, entityIndex, columns[entity]{
		1: func(e entity) binding {
			if change, known := a.changes[e.name]; known {
				return dateAndTime(change.date)
			}
			return dateAndTime(a.sw.Date().Add(-a.sw.Uptime()))
		},
		2: func(e entity) binding {
			switch {
			case e.slot != nil && e.slot.Part().State() == boards.Stopping:
				return integer(shuttingDown)
			case e.slot != nil && (e.slot.Part().Latched() || !e.slot.Enabled()):
				return integer(locked)
			}
			return integer(unlocked)
		},
		3: func(e entity) binding {
			if e.working() && (!e.isCard() || e.slot.Role() != chassis.CardHung) {
				return integer(enabled)
			}
			return integer(disabled)
		},
		4: func(entity) binding { return integer(unknown) },
		5: a.alarmBits,
		6: func(e entity) binding {
			if e.isCard() && e.slot.Role() == chassis.CardStandby {
				return integer(hotStandby)
			} else if e.working() && (!e.isCard() || e.slot.Role() == chassis.CardMaster) {
				return integer(providingService)
			}
			return integer(unknown)
		},
	})
}

func (a *Agent) alarmBits(e entity) binding {
	var bits byte
	for _, alarm := range a.sw.Alarms() {
		if text.Within(alarm.Source, e.name) {
			bits |= map[event.Severity]byte{event.Critical: 0x80 >> 2, event.Warning: 0x80 >> 5}[alarm.Severity]
		}
	}
	return octets([]byte{bits})
}
