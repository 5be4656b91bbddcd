package mib

import (
	"math"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/access/snmp"
)

// assets is cpqRackAssetTable. Of a rack the firmware knows only the name.
var assets = &table{rack.With(2, 2, 1, 1), baysOf(bays.Enclosure), cells{
	1: index,
	2: display(func(r row) string { return r.Rack }),
	3: blank, 4: blank, // UID and serial number
	5: missing, 6: missing, 7: missing, 8: missing, // traps' sequence number, and size
}}

var enclosures = &table{rack.With(2, 3, 1, 1, 1), baysOf(bays.Enclosure), cells{
	1: first, 2: index, 3: product,
	4: display(func(r row) string { return r.Chassis.Config().Enclosure.AssetTag }),
	5: partNumber, 6: spareNumber, 7: serial, 8: firmware, 9: enclosureName,
	12: always(bays.Height), 13: always(bays.Width), 14: always(bays.Depth),
	15: missing, // traps' sequence number
	16: condition,
	// It has blades, supplies, interconnects, temperature sensors, fans and managers, but no fuses.
	17: always(yes), 18: always(yes), 19: always(yes), 20: always(yes), 21: always(yes), 33: always(yes), 22: always(no),
	23: uid, 26: missing, 27: partNumber, 30: uuid,
	// The enclosures that are linked above and below.
	10: blank, 11: blank, 24: blank, 25: blank, 28: blank, 29: blank, 31: blank, 32: blank,
}}

// bladeBays has each bay three times: as itself, and as the sides A and B of a blade with two servers.
func bladeBays(c *chassis.Chassis) []bays.Bay {
	whole := bays.Of(c, bays.Blade)
	sides := make([]bays.Bay, len(whole))
	for n, bay := range whole {
		sides[n] = bays.Bay{Chassis: c, Kind: bays.Blade, Number: bay.Number}
	}
	return slices.Concat(whole, sides, sides)
}

// sensedBays ends with a row that is never filled.
func sensedBays(c *chassis.Chassis) []bays.Bay {
	return slices.Concat(bays.Of(c, bays.Enclosure), bays.Of(c, bays.Manager), bladeBays(c), bays.Of(c, bays.Interconnect), []bays.Bay{{Chassis: c}})
}

var sensorPlaces = map[bays.Kind]string{bays.Enclosure: "Chassis", bays.Manager: "System", bays.Blade: "Blade Bay", bays.Interconnect: "Interconnect Tray"}

// degrees gives 0 for an interconnect module, as the firmware does whatever the module's sensor reads.
func degrees(read func(chassis.Temperature) float64) cell {
	measured := number(func(r row) int { return int(math.Round(read(r.Temperature))) })
	return ifPresent(either(func(r row) bool { return r.Kind == bays.Interconnect }, always(0), measured), missing)
}

// temperatureCondition calls a healthy blade or module "other", which Centreon's plugin takes for critical.
func temperatureCondition(r row) int {
	if r.Temperature.Health == chassis.HealthOK && (r.Kind == bays.Blade || r.Kind == bays.Interconnect) {
		return other
	}
	return conditions[r.Temperature.Health]
}

var temperatures = &table{rack.With(2, 3, 1, 2, 1), sensedBays, cells{
	1: first, 2: first, 3: index, 4: enclosureName,
	5:  ifPresent(display(func(r row) string { return sensorPlaces[r.Kind] }), blank),
	6:  degrees(func(t chassis.Temperature) float64 { return t.Celsius }),
	7:  degrees(func(t chassis.Temperature) float64 { return t.Caution }),
	8:  number(temperatureCondition),
	9:  always(9), // the threshold is that for caution
	10: enclosureSerial,
}}

var fans = &table{rack.With(2, 3, 1, 3, 1), baysOf(bays.Fan), cells{
	1: first, 2: first, 3: index, 4: enclosureName, 5: location,
	6: orUnknown(partNumber), 7: orUnknown(spareNumber), 8: presence,
	9: always(other), 10: missing, // redundancy, and its group
	11: condition, 12: enclosureSerial,
}}

var managers = &table{rack.With(2, 3, 1, 6, 1), baysOf(bays.Manager), cells{
	1: first, 2: first, 3: index, 4: enclosureName, 5: location,
	6: orUnknown(partNumber), 7: orUnknown(spareNumber),
	8:  orUnknown(padded(14, func(r row) string { return r.Serial })),
	9:  either(func(r row) bool { return r.Active }, always(2), always(1)),
	10: presence, 11: redundancy,
	// The MIB has no condition 0, but check_hp_bladechassis and Centreon's plugin both provide for it here. An empty bay is assumed to give it.
	12: ifPresent(condition, always(0)),
	13: enclosureSerial,
	14: ifPresent(padded(16, row.UUID), blank),
	15: ifPresent(firmware, blank),
}}

var serverEnclosures = &table{rack.With(2, 3, 2, 1, 1), baysOf(bays.Enclosure), cells{
	1: first, 2: index, 3: enclosureName,
	4: always(16), 5: always(8), 6: always(2), // bays in all, across and down
	7: fixed(snmp.Octets(make([]byte, 8))),
}}

var powerEnclosures = &table{rack.With(2, 3, 3, 1, 1), baysOf(bays.Power), cells{
	1: first, 2: index, 3: enclosureName, 4: enclosureSerial, 5: redundancy,
	6: missing,   // load balancing
	7: always(3), // three-phase input
	8: number(func(r row) int { return int(r.Chassis.Power().CapacityWatts) }),
	9: condition,
}}

func sizeOrZero(size int) cell { return ifPresent(always(size), always(0)) }

var blades = &table{rack.With(2, 4, 1, 1, 1), bladeBays, cells{
	1: first, 2: first, 3: index, 4: serverName, 5: enclosureName,
	6: orUnknown(padded(15, func(r row) string { return r.Label.Part })),
	7: orUnknown(spareNumber),
	8: number(func(r row) int { return r.Number }),
	9: sizeOrZero(bays.BladeHeight), 10: sizeOrZero(bays.BladeWidth), 11: sizeOrZero(bays.BladeDepth),
	12: presence, 13: always(no), 14: enclosureSerial,
	15: sizeOrZero(1), 19: sizeOrZero(1), 20: sizeOrZero(1), // bays taken in all, across and down
	16: orUnknown(padded(16, func(r row) string { return r.Serial })),
	17: orUnknown(product), 18: uuid,
	21: ifPresent(condition, always(ok)),
	22: missing, 23: missing, 24: blank, // a fault's codes and text
	25: ifPresent(either(func(r row) bool { return r.On }, always(2), always(3)), always(other)),
	26: ifPresent(uid, always(other)),
	// The versions of the BIOS and the iLO, which are not modelled, and whether either is being written.
	27: says("Unknown"), 28: always(other), 29: always(yes), 30: blank, 31: always(other),
	32: always(other), 33: ifPresent(always(yes), always(no)), 34: always(other), // diagnostic adapter, automatic recovery, front panel
	35: number(selfTest),
	36: always(other), 37: always(other), // PXE boot, and a pending boot order
	38: always(0), 39: always(0), 40: always(0), // watts at most, on average and at least
}}

// selfTest is cpqRackServerBladePOSTStatus.
func selfTest(r row) int {
	const started, completed = 2, 3
	switch {
	case r.Running:
		return completed
	case r.On:
		return started
	}
	return other
}

var supplies = &table{rack.With(2, 5, 1, 1, 1), baysOf(bays.Supply), cells{
	1: first, 2: first, 3: index, 4: enclosureName,
	5: orUnknown(serial), 6: orUnknown(partNumber), 7: orUnknown(spareNumber), 8: blank,
	9:  number(func(r row) int { return int(r.Model().SupplyWatts) }),
	10: ifPresent(number(func(r row) int { return int(math.Round(r.Slot.Watts())) }), always(0)),
	11: index, 12: missing, 13: missing, // position, and temperatures
	14: either(func(r row) bool { return r.Diagnostics.Failure }, always(2), always(1)), // a general failure
	15: either(func(r row) bool { return r.Diagnostics.AC }, always(6), always(1)),      // loss of line power
	16: presence, 17: condition, 18: enclosureSerial,
}}

// deviceTypes are each one less than the MIB says: the firmware gives the number of its SOAP enumeration.
var deviceTypes = map[hwprofiles.Medium]int{hwprofiles.Ethernet: 1, hwprofiles.FibreChannel: 2, hwprofiles.InfiniBand: 4}

var interconnects = &table{rack.With(2, 6, 1, 1, 1), baysOf(bays.Interconnect), cells{
	1: first, 2: first, 3: index, 4: enclosureName, 5: blank,
	6: orUnknown(product), 7: orUnknown(serial), 8: orUnknown(partNumber), 9: spareNumber, 10: blank,
	11: always(other), 16: always(other), // active or passive
	12: location, 13: presence, 14: missing, 15: enclosureSerial,
	17: number(func(r row) int { return deviceTypes[r.Model().Network()] }),
}}
