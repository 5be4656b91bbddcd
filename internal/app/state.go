package app

import (
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// buildModel makes the lab, as it was at a checkpoint if one is given, and attaches all that takes inputs or watches it.
// ready is nil, or has loaded that checkpoint already.
func (r *run) buildModel(checkpoint []byte, ready *spare) (err error) {
	settings := r.options.Lab
	settings.Flash, r.loop = r.flash, nil
	above := func(l *lab.Lab, a *state.Archive) {
		r.lab = l
		a.Must(r.attach())
		r.persist(a)
	}
	switch {
	case len(checkpoint) == 0:
		r.lab, err = lab.New(r.options.Spec, settings)
	case ready != nil:
		r.lab, err = ready.finish(above)
	default:
		r.lab, err = lab.Restore(r.options.Spec, settings, checkpoint, above)
	}
	if err == nil && r.loop == nil {
		err = r.attach()
	}
	if err == nil {
		r.loop.Run()
	}
	return err
}

// persist holds the state of what stands above the lab.
func (r *run) persist(a *state.Archive) {
	a.Each("managed", len(r.managed), func(index int) {
		// By reference and not by place, since a later model may give a card to a chassis that had none.
		var c *chassis.Chassis
		if !a.Loading() {
			c = r.managed[index]
		}
		state.Refer(a, "chassis", &c)
		if r.agents[c] != nil {
			a.Group("cli", func() { r.server.Terminals[c].CLI().Persist(a) })
			a.Group("snmp", func() { r.agents[c].Persist(a) })
		}
	})
	a.Group("stand", func() { r.rig.Persist(a) })
	a.Group("panel", func() { r.panel.Persist(a) })
	if r.exercise != nil {
		a.Group("exercise", func() { r.exercise.Persist(a) })
	}
}
