package mib

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

// Where each sort of entity starts among its slot's indexes. The slot itself has the first.
const chassisIndex, partOffset, chipOffset, fanOffset, portOffset, sensorOffset = 1, 1, 10, 50, 100, 500

// Values of PhysicalClass.
const classOther, classChassis, classContainer, classPSU, classFan, classSensor, classModule, classPort = 1, 3, 5, 6, 7, 8, 9, 10

var (
	entPhysicalEntry = snmp.MIB2.With(47, 1, 1, 1, 1)
	entSensorEntry   = snmp.MIB2.With(99, 1, 1, 1)
	entStateEntry    = snmp.MIB2.With(131, 1, 1, 1)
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

func entityIndex(e entity) snmp.OID { return snmp.OID{e.index} }

func (m *switchMIB) listEntities() []entity {
	sw := m.sw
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
	for n, p := range m.places() {
		container := entity{index: p.base, parent: chassisIndex, class: classContainer, position: n + 1, name: strings.TrimSpace(m.local(p.slot.Name()) + " slot"), description: string(p.slot.Spec().Kind) + " slot"}
		if drawer := p.slot.Parent(); drawer != nil {
			container.parent = m.known[drawer].base + partOffset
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

func (m *switchMIB) addEntities(t *snmp.Tree) {
	entities := m.listEntities()
	only := func(keep func(entity) bool) []entity {
		return slices.DeleteFunc(slices.Clone(entities), func(e entity) bool { return !keep(e) })
	}
	snmp.AddTable(t, entPhysicalEntry, entities, entityIndex, snmp.Columns[entity]{
		2: func(e entity) snmp.Binding { return snmp.Display(e.description) },
		3: func(entity) snmp.Binding { return snmp.Pointer(snmp.OID{0, 0}) },
		4: func(e entity) snmp.Binding { return snmp.Integer(int(e.parent)) },
		5: func(e entity) snmp.Binding { return snmp.Integer(e.class) },
		6: func(e entity) snmp.Binding { return snmp.Integer(e.position) },
		7: func(e entity) snmp.Binding { return snmp.Display(m.local(e.name)) },
		8: func(entity) snmp.Binding { return snmp.Display("") },
		9: func(e entity) snmp.Binding { return snmp.Display(*cmp.Or(e.firmware, new(""))) },
		10: func(e entity) snmp.Binding {
			return displayIf(e.class == classChassis || e.isCard(), m.sw.Software().Version)
		},
		11: func(e entity) snmp.Binding { return snmp.Display(e.serial) },
		12: func(e entity) snmp.Binding { return displayIf(e.model != "", "Voltaire") },
		13: func(e entity) snmp.Binding { return snmp.Display(e.model) },
		16: func(e entity) snmp.Binding { return snmp.Truth(e.replaceable) },
	})
	snmp.AddTable(t, snmp.MIB2.With(47, 1, 3, 2, 1), only(func(e entity) bool { return e.class == classPort }),
		func(e entity) snmp.OID { return snmp.OID{e.index, 0} },
		snmp.Columns[entity]{2: func(e entity) snmp.Binding { return snmp.Pointer(ifEntry.With(1, e.index-portOffset)) }})
	snmp.AddTable(t, snmp.MIB2.With(47, 1, 3, 3, 1), only(func(e entity) bool { return e.parent != 0 }),
		func(e entity) snmp.OID { return snmp.OID{e.parent, e.index} },
		snmp.Columns[entity]{1: func(e entity) snmp.Binding { return snmp.Integer(int(e.index)) }})
	t.Scalar(snmp.MIB2.With(47, 1, 4, 1), func() snmp.Binding { return snmp.Ticks(m.refittedAt) })
	m.addSensors(t, only(func(e entity) bool { return e.class == classSensor }))
	m.addStates(t, only(func(e entity) bool { return e.model != "" }))
}

func displayIf(shown bool, s string) snmp.Binding { return snmp.Display(cli.Either(shown, s, "")) }

func (e entity) isCard() bool {
	return e.model != "" && e.slot != nil && e.slot.Spec().Kind == hwprofiles.Management
}

func (m *switchMIB) reading(e entity) sensors.Reading {
	read := m.sw.Sensors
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

func (m *switchMIB) addSensors(t *snmp.Tree, rows []entity) {
	const other, units, ok, unavailable, nonoperational = 1, 9, 1, 2, 3
	types := map[sensors.Unit]int{sensors.Watts: 6, sensors.Celsius: 8, sensors.RPM: 10}
	snmp.AddTable(t, entSensorEntry, rows, entityIndex, snmp.Columns[entity]{
		1: func(e entity) snmp.Binding { return snmp.Integer(max(other, types[m.reading(e).Unit])) },
		2: func(entity) snmp.Binding { return snmp.Integer(units) },
		3: func(entity) snmp.Binding { return snmp.Integer(1) }, // values are in tenths
		4: func(e entity) snmp.Binding { return snmp.Integer(int(math.Round(10 * m.reading(e).Value))) },
		5: func(e entity) snmp.Binding {
			// A stalled fan's sensor works, and reads 0.
			switch reading := m.reading(e); {
			case reading.State == sensors.Off:
				return snmp.Integer(unavailable)
			case reading.State == sensors.Failed && reading.Unit == sensors.Celsius:
				return snmp.Integer(nonoperational)
			}
			return snmp.Integer(ok)
		},
		6: func(e entity) snmp.Binding { return snmp.Display(string(m.reading(e).Unit)) },
		7: func(entity) snmp.Binding { return snmp.Ticks(m.sw.Uptime()) },
		8: func(entity) snmp.Binding { return snmp.Gauge(0) }, // read on demand
	})
}

func (e entity) working() bool { return e.slot == nil || e.slot.Working() }

// addStates adds entStateTable, for the chassis and its parts. The numbers are those of RFC 4268.
func (m *switchMIB) addStates(t *snmp.Tree, rows []entity) {
	const locked, shuttingDown, unlocked = 2, 3, 4
	const disabled, enabled = 2, 3
	const unknown, hotStandby, providingService = 1, 2, 4
	snmp.AddTable(t, entStateEntry, rows, entityIndex, snmp.Columns[entity]{
		1: func(e entity) snmp.Binding {
			if change, known := m.changes[e.name]; known {
				return snmp.DateAndTime(change.date)
			}
			return snmp.DateAndTime(m.sw.Date().Add(-m.sw.Uptime()))
		},
		2: func(e entity) snmp.Binding {
			switch {
			case e.slot != nil && e.slot.Part().State() == boards.Stopping:
				return snmp.Integer(shuttingDown)
			case e.slot != nil && (e.slot.Part().Latched() || !e.slot.Enabled()):
				return snmp.Integer(locked)
			}
			return snmp.Integer(unlocked)
		},
		3: func(e entity) snmp.Binding {
			isHung := e.isCard() && e.slot.Role() == chassis.CardHung
			return snmp.Integer(cli.Either(e.working() && !isHung, enabled, disabled))
		},
		4: func(entity) snmp.Binding { return snmp.Integer(unknown) },
		5: m.alarmBits,
		6: func(e entity) snmp.Binding {
			if e.isCard() && e.slot.Role() == chassis.CardStandby {
				return snmp.Integer(hotStandby)
			} else if e.working() && (!e.isCard() || e.slot.Role() == chassis.CardMaster) {
				return snmp.Integer(providingService)
			}
			return snmp.Integer(unknown)
		},
	})
}

func (m *switchMIB) alarmBits(e entity) snmp.Binding {
	var bits byte
	for _, alarm := range m.sw.Alarms() {
		if text.Within(alarm.Source, e.name) {
			bits |= map[event.Severity]byte{event.Critical: 0x80 >> 2, event.Warning: 0x80 >> 5}[alarm.Severity]
		}
	}
	return snmp.Octets([]byte{bits})
}
