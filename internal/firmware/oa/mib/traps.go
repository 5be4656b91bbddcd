package mib

import (
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// column is one of a trap's variables.
type column struct {
	table  *table
	number uint32
}

func (t *table) columns(numbers ...uint32) (all []column) {
	for _, number := range numbers {
		all = append(all, column{t, number})
	}
	return all
}

// The variables that the MIB gives each trap, between the rack's UID and the sequence number.
var (
	inEnclosure      = enclosures.columns(7)
	aboutTemperature = slices.Concat(enclosures.columns(9, 7), temperatures.columns(5), enclosures.columns(6))
	aboutFan         = slices.Concat(enclosures.columns(9, 7), fans.columns(5, 7))
	aboutManager     = slices.Concat(enclosures.columns(9, 7), managers.columns(5, 7, 8))
	aboutSupply      = slices.Concat(supplies.columns(4, 5, 11, 8, 7), inEnclosure)
	aboutLine        = slices.Concat(supplies.columns(4, 11, 8, 15, 7), inEnclosure)
	aboutRedundancy  = slices.Concat(powerEnclosures.columns(3), inEnclosure)
	aboutModule      = slices.Concat(interconnects.columns(4, 5, 12, 9), inEnclosure)
	aboutDenial      = slices.Concat(blades.columns(5, 8, 7), inEnclosure)
	aboutKeying      = slices.Concat(blades.columns(5, 4, 8, 7), inEnclosure)
	aboutBlade       = slices.Concat(aboutKeying, blades.columns(16, 18))
	aboutBladePower  = slices.Concat(aboutBlade, blades.columns(25))
	aboutSelfTest    = slices.Concat(aboutBlade, blades.columns(35))
	aboutRepair      = slices.Concat(blades.columns(5, 4, 17, 8, 7), inEnclosure, blades.columns(16, 18))
	aboutBladeFault  = slices.Concat(aboutRepair, blades.columns(22, 23, 24))
	aboutName        = enclosures.columns(9, 7, 3, 6)
	aboutRackName    = assets.columns(4)
)

// trap is sent for a change of a kind of bay, if when is nil or holds.
type trap struct {
	number    uint32
	condition int
	what      bays.What
	when      func(bays.Change) bool
	variables []column
}

func isOK(c bays.Change) bool       { return c.After.Health <= chassis.HealthOK }
func isDegraded(c bays.Change) bool { return c.After.Health == chassis.HealthDegraded }
func isFailed(c bays.Change) bool   { return c.After.Health == chassis.HealthFailed }

// partTraps are the five that fans, supplies and interconnects all have.
func partTraps(failure, removal uint32, variables []column) []trap {
	return []trap{
		{failure, failed, bays.NewHealth, isFailed, variables},
		{failure + 1, degraded, bays.NewHealth, isDegraded, variables},
		{failure + 2, ok, bays.NewHealth, isOK, variables},
		{removal, other, bays.Removed, nil, variables},
		{removal + 1, other, bays.Inserted, nil, variables},
	}
}

var temperatureTraps = []trap{
	{22005, failed, bays.NewTemperatureHealth, func(c bays.Change) bool { return c.After.Temperature.Health == chassis.HealthFailed }, aboutTemperature},
	{22006, degraded, bays.NewTemperatureHealth, func(c bays.Change) bool { return c.After.Temperature.Health == chassis.HealthDegraded }, aboutTemperature},
	{22007, ok, bays.NewTemperatureHealth, func(c bays.Change) bool { return c.After.Temperature.Health <= chassis.HealthOK }, aboutTemperature},
}

var traps = map[bays.Kind][]trap{
	bays.Enclosure: slices.Concat(temperatureTraps, []trap{
		{22001, other, bays.NewName, func(c bays.Change) bool { return c.Before.Rack != c.After.Rack }, aboutRackName},
		{22002, other, bays.NewName, func(c bays.Change) bool { return c.Before.Name != c.After.Name }, aboutName},
	}),
	bays.Fan: partTraps(22008, 22011, aboutFan),
	bays.Supply: append(partTraps(22013, 22016, aboutSupply),
		trap{22019, degraded, bays.NewDiagnostics, func(c bays.Change) bool { return c.After.Diagnostics.AC && !c.Before.Diagnostics.AC }, aboutLine}),
	bays.Power: {
		{22018, degraded, bays.NewRedundancy, func(c bays.Change) bool { return !c.After.Redundant }, aboutRedundancy},
	},
	bays.Manager: slices.Concat(temperatureTraps, []trap{
		{22037, degraded, bays.NewHealth, func(c bays.Change) bool { return !isOK(c) }, aboutManager},
		{22038, ok, bays.NewHealth, isOK, aboutManager},
		{22039, other, bays.Removed, nil, aboutManager},
		{22040, other, bays.Inserted, nil, aboutManager},
		{22041, other, bays.Activated, nil, aboutManager},
	}),
	bays.Interconnect: slices.Concat(temperatureTraps, partTraps(22046, 22044, aboutModule)),
	bays.Blade: slices.Concat(temperatureTraps, []trap{
		{22023, failed, bays.NewDiagnostics, func(c bays.Change) bool { return c.After.Diagnostics.Power && !c.Before.Diagnostics.Power }, aboutDenial},
		{22042, failed, bays.NewDiagnostics, func(c bays.Change) bool { return c.After.Diagnostics.Keying && !c.Before.Diagnostics.Keying }, aboutKeying},
		{22043, ok, bays.NewDiagnostics, func(c bays.Change) bool { return c.Before.Diagnostics.Keying && !c.After.Diagnostics.Keying }, aboutKeying},
		{22050, other, bays.Removed, nil, aboutBlade},
		{22051, other, bays.Inserted, nil, aboutBlade},
		{22052, ok, bays.NewHealth, isOK, aboutRepair},
		{22053, degraded, bays.NewHealth, isDegraded, aboutBladeFault},
		{22054, failed, bays.NewHealth, isFailed, aboutBladeFault},
		{22067, other, bays.Restarted, nil, aboutSelfTest},
		{22068, ok, bays.Started, nil, aboutSelfTest},
		{22069, ok, bays.PoweredOn, nil, aboutBladePower},
		{22070, ok, bays.PoweredOff, nil, aboutBladePower},
	}),
}

// Start takes the first reading once there is a receiver. A reading from before a failover
// is kept, so that the new manager tells what has happened in between.
func (m *enclosureMIB) Start() {
	switch {
	case len(m.enclosure.Config().SNMP.Traps) == 0:
		m.told = nil
	case m.told == nil:
		m.told = bays.Read(m.enclosure)
	}
}

func (m *enclosureMIB) Review(events []event.Event) {
	if m.told == nil {
		return
	}
	now := bays.Read(m.enclosure)
	for _, change := range now.Since(m.told) {
		for _, t := range traps[change.After.Kind] {
			if t.what == change.What && (t.when == nil || t.when(change)) {
				m.send(t, change)
			}
		}
	}
	m.told = now
	for _, e := range events {
		if e.Kind == event.TestTrap {
			const genericTrap = 11003 // of CPQHOST-MIB
			m.notify(genericTrap, other, snmp.Named(compaq.With(11, 2, 8, 1, 0), snmp.Display(e.Text)))
		}
	}
}

func (m *enclosureMIB) send(t trap, change bays.Change) {
	subject := change.After
	if change.What == bays.Removed {
		subject = change.Before
	}
	sequence := column{enclosures, 15}
	if t.number == 22001 {
		sequence = column{assets, 5}
	}
	whole := row{1, bays.Whole(m.enclosure, bays.Enclosure).Read()}
	var values []snmp.Binding
	for _, c := range slices.Concat(assets.columns(2, 3), t.variables, []column{sequence}) {
		about := whole
		if at := slices.Index(c.table.bays(m.enclosure), subject.Bay); at >= 0 {
			about = row{at + 1, subject}
		}
		values = append(values, snmp.Named(c.table.entry.With(c.number, uint32(about.index)), c.table.cells[c.number](about)))
	}
	m.notify(t.number, t.condition, values...)
}

// notify begins a trap with sysName and cpqHoTrapFlags, which has the condition from bit 2 on.
func (m *enclosureMIB) notify(number uint32, condition int, values ...snmp.Binding) {
	m.agent.Notify(compaq.With(0, number), func() []snmp.Binding {
		flags := snmp.Named(compaq.With(11, 2, 11, 1, 0), snmp.Integer(condition<<2))
		return slices.Concat(m.agent.Get(snmp.MIB2.With(1, 5, 0)), []snmp.Binding{flags}, values)
	})
}
