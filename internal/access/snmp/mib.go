package snmp

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	checkpoint "github.com/isrsim/isrsim/internal/sim/state"
)

// MIB is what a firmware adds to the agent. Its methods are called on the model's goroutine.
type MIB interface {
	// Describe returns sysDescr and sysObjectID.
	Describe() (string, OID)
	// AddObjects adds the firmware's objects. It is called again after the parts or the settings have changed.
	AddObjects(*Tree)
	// Start is called when a card has become master, after coldStart has been sent.
	Start()
	// Review sends the traps for what has just changed, and for the events that the chassis has logged meanwhile.
	Review([]event.Event)
}

// Persist holds what a MIB remembers of the past, if it does. The count of the engine's starts is in flash, and never goes back.
func (a *Agent) Persist(archive *checkpoint.Archive) {
	if mib, remembers := a.mib.(interface{ Persist(*checkpoint.Archive) }); remembers {
		mib.Persist(archive)
	}
}

func (a *Agent) Chassis() *chassis.Chassis { return a.sw }

// Get reads objects, for a trap. Call it on the model's goroutine.
func (a *Agent) Get(names ...OID) (found []Binding) {
	for _, name := range names {
		found = append(found, a.view().get(name))
	}
	return found
}

// view returns the tree, which is built again after the parts or the settings have changed.
func (a *Agent) view() Tree {
	if a.tree == nil {
		a.addSystem()
		a.addAddresses()
		a.addEngine()
		a.mib.AddObjects(&a.tree)
		slices.SortFunc(a.tree, func(x, y object) int { return slices.Compare(x.name, y.name) })
	}
	return a.tree
}

func (a *Agent) watch() {
	sw := a.sw
	// An event is logged before its effects. Traps wait for the end of the instant, to tell the state that results.
	review := sw.Clock().NewObserverTimer(func() {
		events := a.pending
		a.pending = nil
		if sw.Master() != nil {
			a.mib.Review(events)
		}
	})
	sw.Log().Added.Watch(func(e event.Event) {
		if sw.Master() != nil {
			a.pending = append(a.pending, e)
			review.Start(sim.Background, 0)
		}
	})
	sw.Reconciled.Watch(func(struct{}) {
		if sw.Master() != nil {
			review.Start(sim.Background, 0)
		}
	})
	sw.Refitted.Watch(func(*chassis.Slot) { a.tree = nil })
	sw.Configured.Watch(func(config chassis.Config) {
		a.tree = nil
		a.state.Store(&state{config, a.state.Load().started})
	})
	sw.MasterChanged.Watch(a.restart)
	a.restart(sw.Master() != nil)
}

func (a *Agent) restart(up bool) {
	a.tree, a.pending = nil, nil
	if !up {
		a.state.Store(&state{config: a.sw.Config()})
		return
	}
	a.state.Store(&state{a.sw.Config(), time.Now()})
	a.Notify(coldStart, func() []Binding { return nil })
	a.mib.Start()
}
