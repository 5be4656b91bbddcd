package scenario

import (
	"context"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// The operations on the faults that an instructor adds.
var (
	PlantFault    = api.Post[lab.AddFault, api.Done]("/v1/scenario/fault", "Add a fault that no list, journal or history shows, and no rewind takes back")
	PlantedFaults = api.Get[api.None, []lab.FaultStatus]("/v1/scenario/faults", "List the added faults that have not been mended")
	UnplantFault  = api.Post[Unplanting, api.Done]("/v1/scenario/faults/clear", "Take an added fault back")
)

// Unplanting is an input: the instructor takes a fault back.
type Unplanting struct {
	ID int `json:"id" minimum:"1"`
}

// planted is an added fault as its attempt remembers it.
type planted struct {
	ID int `json:"id"`
	lab.AddFault
}

// planter adds faults to a lab as an exercise has them. session is nil in a lab that is none.
type planter struct {
	server  *api.Server
	session *Session
	plant   func(input.Source, lab.AddFault) outcome
	unplant func(input.Source, Unplanting) outcome
}

type outcome struct {
	fault lab.FaultStatus
	err   error
}

// Failure lets a replay see a refusal.
func (o outcome) Failure() error { return o.err }

func (o outcome) get() (lab.FaultStatus, error) { return o.fault, o.err }

// AllowPlanting makes a lab take such faults, and returns their routes. It is called on the model's goroutine, before any replay.
func AllowPlanting(server *api.Server, session *Session) []api.Route {
	p := &planter{server: server, session: session}
	if server != nil {
		door := server.Lab.Clock.Door
		p.plant = input.Handle(door, "hidden fault", "", func(f lab.AddFault, note *input.Note) (done outcome) {
			p.behindTrainee(func() {
				done.fault.ID, done.err = server.Lab.Plant(lab.FaultSpec{Kind: f.Kind, Target: f.Target, Params: f.Params})
			})
			note.Lasting, note.Unchanged = true, done.err != nil
			return done
		})
		p.unplant = input.Handle(door, "hidden fault taken back", "", func(u Unplanting, note *input.Note) (done outcome) {
			p.behindTrainee(func() { done.fault, done.err = server.Lab.Unplant(u.ID) })
			note.Lasting, note.Unchanged = true, done.err != nil
			return done
		})
	}
	if session != nil {
		session.planter = p
	}
	return []api.Route{PlantFault.ServedBy(p.add), PlantedFaults.ServedBy(p.list), UnplantFault.ServedBy(p.takeBack)}
}

func (p *planter) inExercise() bool { return p.session != nil && p.server.IsExercise.Load() }

// behindTrainee makes a change that the trainee is not to blame for.
func (p *planter) behindTrainee(change func()) {
	if !p.inExercise() {
		change()
		return
	}
	c := p.session.conduct
	c.lookAtHosts()
	c.Acting, c.Stirred = false, c.lab.Clock.Elapsed()
	change()
	c.spareSuspects()
	c.lookAtHosts()
	c.unexplained, p.session.measured = Harm{}, condition{}
}

func (p *planter) add(_ context.Context, f lab.AddFault) (api.Done, error) {
	fault, err := loop.Get(p.server.Loop, func() (lab.FaultStatus, error) { return p.plant(input.Exercise, f).get() })
	if err == nil && p.inExercise() {
		p.session.keep(func(a *Attempt) { a.planted = append(a.planted, planted{fault.ID, f}) })
	}
	return api.Done{Message: "added " + f.Kind + " to " + f.Target}, err
}

func (p *planter) list(context.Context, api.None) ([]lab.FaultStatus, error) {
	return loop.Get(p.server.Loop, func() ([]lab.FaultStatus, error) {
		all := []lab.FaultStatus{}
		for _, audit := range p.server.Lab.Audit() {
			if audit.Planted != 0 {
				audit.ID = audit.Planted
				all = append(all, audit.Status)
			}
		}
		return all, nil
	})
}

func (p *planter) takeBack(_ context.Context, u Unplanting) (api.Done, error) {
	fault, err := loop.Get(p.server.Loop, func() (lab.FaultStatus, error) { return p.unplant(input.Exercise, u).get() })
	if err == nil && p.inExercise() {
		p.session.keep(func(a *Attempt) {
			a.planted = slices.DeleteFunc(a.planted, func(f planted) bool { return f.ID == u.ID })
		})
	}
	return api.Done{Message: fmt.Sprintf("took %s at %s back", fault.Kind, fault.Target)}, err
}
