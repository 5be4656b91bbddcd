package mib

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/internal/access/snmp"
)

// row is a bay's state, with its index in a table. The MIB declares indexes of rack, chassis
// and bay, but the firmware uses the last alone.
type row struct {
	index int
	bays.State
}

type (
	cell  func(row) snmp.Binding
	cells map[uint32]cell
)

type table struct {
	entry snmp.OID
	// bays are those of the rows, from index 1.
	bays  func(*chassis.Chassis) []bays.Bay
	cells cells
}

func baysOf(kind bays.Kind) func(*chassis.Chassis) []bays.Bay {
	return func(c *chassis.Chassis) []bays.Bay { return bays.Of(c, kind) }
}

func (t *table) addTo(tree *snmp.Tree, c *chassis.Chassis) {
	all := t.bays(c)
	indexes := make([]int, len(all))
	for n := range all {
		indexes[n] = n + 1
	}
	columns := snmp.Columns[int]{}
	for number, read := range t.cells {
		columns[number] = func(index int) snmp.Binding { return read(row{index, all[index-1].Read()}) }
	}
	snmp.AddTable(tree, t.entry, indexes, func(index int) snmp.OID { return snmp.OID{uint32(index)} }, columns)
}

// Values that many columns share.
const (
	other, ok, degraded, failed = 1, 2, 3, 4
	no, yes                     = 1, 2
	unavailable                 = -1
)

var conditions = map[chassis.Health]int{chassis.HealthUnknown: other, chassis.HealthOK: ok, chassis.HealthDegraded: degraded, chassis.HealthFailed: failed}

func fixed(value snmp.Binding) cell { return func(row) snmp.Binding { return value } }
func always(n int) cell             { return fixed(snmp.Integer(n)) }
func says(text string) cell         { return fixed(snmp.Display(text)) }

func number(read func(row) int) cell {
	return func(r row) snmp.Binding { return snmp.Integer(read(r)) }
}

func display(read func(row) string) cell {
	return func(r row) snmp.Binding { return snmp.Display(read(r)) }
}

func either(holds func(row) bool, then, otherwise cell) cell {
	return func(r row) snmp.Binding {
		if holds(r) {
			return then(r)
		}
		return otherwise(r)
	}
}

func ifPresent(then, otherwise cell) cell {
	return either(func(r row) bool { return r.Present }, then, otherwise)
}

// padded fills a string with spaces to the width of its field in the part's EEPROM.
func padded(width int, read func(row) string) cell {
	return display(func(r row) string { return fmt.Sprintf("%-*s", width, read(r)) })
}

func orUnknown(read cell) cell { return ifPresent(read, says("Unknown")) }

var (
	blank, missing, first = says(""), always(unavailable), always(1)

	index       = number(func(r row) int { return r.index })
	location    = display(func(r row) string { return strconv.Itoa(r.Number) })
	product     = display(func(r row) string { return r.Label.Product })
	partNumber  = display(func(r row) string { return r.Label.Part })
	spareNumber = display(func(r row) string { return r.Label.Spare })
	serial      = display(func(r row) string { return r.Serial })
	uuid        = display(row.UUID)
	condition   = number(func(r row) int { return conditions[r.Health] })
	redundancy  = either(func(r row) bool { return r.Redundant }, always(3), always(2))
	uid         = either(func(r row) bool { return r.UID }, always(3), always(4))
	// presence is 4, which the MIB lacks, in a bay that a neighbour's part covers.
	presence = ifPresent(always(3), either(func(r row) bool { return r.Subsumed }, always(4), always(2)))

	enclosureName   = display(func(r row) string { return r.Chassis.Config().Enclosure.Name })
	enclosureSerial = display(func(r row) string { return r.Chassis.Serial() })
	firmware        = display(func(r row) string { return r.Chassis.Software().Version })
	serverName      = display(func(r row) string { return cmp.Or(r.Name, "Unknown") })
)
