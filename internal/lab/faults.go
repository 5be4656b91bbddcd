package lab

import (
	"errors"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/lab/param"
)

// AddFault puts a fault into a part or a cable.
type AddFault struct {
	Kind   string       `json:"kind" maxLength:"64" example:"bad-cable"`
	Target string       `json:"target" kinds:"port" maxLength:"256" example:"sw1/line3/7"`
	Params param.Values `json:"params,omitempty" maxProperties:"32" doc:"Settings, as /v1/faults/kinds lists them. Each value is a string as on the command line, or a number"`
}

var _ = define[AddFault](Verb{Name: "fault add", Summary: "Put a fault into a part or a cable", Role: Owner})

func (a AddFault) targetKinds() ([]chassis.ItemKind, error) {
	kind, err := fault.KindNamed(a.Kind)
	return kind.Items, err
}

func (a AddFault) apply(l *Lab) (Result, error) {
	added, err := l.AddFault(FaultSpec{Kind: a.Kind, Target: a.Target, Params: a.Params})
	if err != nil {
		return Result{}, err
	}
	return Result{Faults: []FaultStatus{added.Status()}}, nil
}

func (a AddFault) command() []string {
	return append([]string{"fault", "add", a.Kind, a.Target}, a.Params.Words()...)
}

// Selection picks one fault or flow by its number, or all.
type Selection struct {
	ID  int  `json:"id,omitempty" minimum:"1"`
	All bool `json:"all,omitempty"`
}

func (s Selection) word() string {
	if s.All {
		return "--all"
	}
	return strconv.Itoa(s.ID)
}

// end ends what is selected, and returns what that was.
func end[T any](s Selection, one func(int) (T, error), all func() []T) ([]T, error) {
	switch {
	case s.All == (s.ID != 0):
		return nil, InvalidError{errors.New("give either an id or all")}
	case s.All:
		return all(), nil
	}
	ended, err := one(s.ID)
	if err != nil {
		return nil, err
	}
	return []T{ended}, nil
}

// ClearFaults ends faults without a repair.
type ClearFaults Selection

var _ = define[ClearFaults](Verb{Name: "fault clear", Summary: "End a fault without a repair", Role: Owner})

func (a ClearFaults) apply(l *Lab) (result Result, err error) {
	result.Faults, err = end(Selection(a), l.ClearFault, l.ClearFaults)
	return result, err
}

func (a ClearFaults) command() []string { return []string{"fault", "clear", Selection(a).word()} }
