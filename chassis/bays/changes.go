package bays

import "github.com/isrsim/isrsim/chassis"

// What is the way in which a bay has changed. One cause can make several changes.
type What int

const (
	Removed What = iota
	Inserted
	PoweredOn
	PoweredOff
	Restarted
	Started
	Activated
	NewHealth
	NewDiagnostics
	NewTemperatureHealth
	NewRedundancy
	NewUID
	NewName
)

// Change is one difference between two readings of a bay.
type Change struct {
	What          What
	Before, After State
}

// Reading is the state of all bays.
type Reading []State

// Read reads a whole enclosure, in the order in which changes are told: parts first, then what follows for the whole.
// Call it on the model's goroutine.
func Read(c *chassis.Chassis) Reading {
	return States(c, Manager, Supply, Fan, Interconnect, Blade, Power, Cooling, Enclosure)
}

// Since returns what has changed since an earlier reading of the same enclosure. Comparing readings
// finds every change whatever caused it, also one that happened while no manager was active.
func (now Reading) Since(earlier Reading) (changes []Change) {
	for index, before := range earlier {
		changes = append(changes, compare(before, now[index])...)
	}
	return changes
}

func compare(before, after State) (changes []Change) {
	note := func(what What, happened bool) {
		if happened {
			changes = append(changes, Change{what, before, after})
		}
	}
	refitted := before.Present != after.Present || before.Serial != after.Serial
	note(Removed, refitted && before.Present)
	if !after.Present {
		return changes
	}
	note(Inserted, refitted)
	if refitted {
		// A part arrives sound and switched off. Whatever else it is by now is a further change.
		before = State{Bay: after.Bay, Name: after.Name, Health: chassis.HealthOK}
	}
	note(PoweredOn, after.On && !before.On)
	note(PoweredOff, before.On && !after.On)
	note(Restarted, before.Running && after.On && !after.Running)
	note(Started, after.Running && !before.Running)
	note(Activated, after.Active && !before.Active)
	note(NewHealth, max(before.Health, chassis.HealthOK) != max(after.Health, chassis.HealthOK))
	note(NewDiagnostics, before.Diagnostics != after.Diagnostics)
	note(NewTemperatureHealth, max(before.Temperature.Health, chassis.HealthOK) != max(after.Temperature.Health, chassis.HealthOK))
	note(NewRedundancy, before.Redundant != after.Redundant)
	note(NewUID, before.UID != after.UID)
	note(NewName, before.Name != after.Name || before.Rack != after.Rack)
	return changes
}
