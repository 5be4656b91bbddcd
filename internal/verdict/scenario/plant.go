package scenario

import (
	"context"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// plantFault adds a fault as an exercise has them.
var plantFault = api.Post[lab.AddFault, api.Done]("/v1/scenario/fault", "Add a fault that no list, journal or history shows, and no rewind takes back")

// AllowPlanting makes a lab take such faults, and returns their route. It is called inside the world, before any replay.
func AllowPlanting(server *api.Server, session *Session) api.Route {
	var submit func(input.Source, lab.AddFault) error
	if server != nil {
		submit = input.Handle(server.Lab.Clock.Door, "hidden fault", "", func(f lab.AddFault, note *input.Note) error {
			var err error
			plant := func() bool {
				_, err = server.Lab.AddFault(lab.FaultSpec{Kind: f.Kind, Target: f.Target, Params: f.Params, Hidden: true})
				return err == nil
			}
			if session != nil && session.conduct != nil {
				session.conduct.excuseIf(f.Target, plant)
				session.cachedGrade = nil
			} else {
				plant()
			}
			note.Lasting, note.Unchanged = true, err != nil
			return err
		})
	}
	return plantFault.ServedBy(func(_ context.Context, f lab.AddFault) (api.Done, error) {
		return loop.Get(server.Loop, func() (api.Done, error) {
			return api.Done{Message: "added " + f.Kind + " to " + f.Target}, submit(input.Exercise, f)
		})
	})
}
