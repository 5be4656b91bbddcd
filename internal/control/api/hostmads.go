package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/hostport"
	"github.com/isrsim/isrsim/internal/sim/input"
)

type HostMADsRequest struct {
	Host string `query:"host" maxLength:"256" doc:"The first if left out"`
}

var HostMADs = view("/v1/mads", "Count the MADs that a host's programs have sent", onModel(func(s *Server, in HostMADsRequest) (hostport.Tally, error) {
	host, err := s.Lab.Host(in.Host)
	if err != nil {
		return hostport.Tally{}, err
	}
	return s.Lab.Programs.Tally(host), nil
}))

// Cue is an action that waits for a program's Nth MAD.
type Cue struct {
	After  uint64          `json:"after" minimum:"1" maximum:"1000000000000" doc:"How many MADs the host sends first"`
	Verb   string          `json:"verb" maxLength:"64" example:"pull" doc:"A hands-on command, fault add or fault clear"`
	Action json.RawMessage `json:"action" doc:"The body that this command's own route takes"`
}

// CuesRequest has all the cues of one host.
type CuesRequest struct {
	Host string `json:"host,omitempty" maxLength:"256" doc:"The first if left out"`
	Cues []Cue  `json:"cues,omitempty" maxItems:"100"`
}

var SetCues = action("/v1/mads/cues", "Take actions after a host's next N MADs; says what became of the cues that these replace", onModel(setCues))

func setCues(s *Server, in CuesRequest) ([]hostport.CueOutcome, error) {
	host, err := s.Lab.Host(in.Host)
	if err != nil {
		return nil, err
	}
	var cues []hostport.Cue
	for _, cue := range in.Cues {
		if s.IsExercise.Load() {
			return nil, errors.New("an exercise takes no actions in the middle of a program's run")
		}
		index := slices.IndexFunc(lab.Verbs(), func(verb *lab.Verb) bool { return verb.Name == cue.Verb && verb.CanCue() })
		if index < 0 {
			return nil, Invalid(fmt.Errorf("%.40q is not a hands-on command, fault add or fault clear", cue.Verb))
		}
		wanted, err := lab.Verbs()[index].Decode(cue.Action)
		if err != nil {
			return nil, Invalid(err)
		}
		if lab.Duration(wanted) > 0 {
			return nil, Invalid(fmt.Errorf("%s takes virtual time, and none passes between two MADs", lab.CommandLine(lab.Command(wanted))))
		}
		cues = append(cues, hostport.Cue{After: cue.After, Do: func() error {
			_, err := s.Lab.Do(input.Script, wanted)
			return err
		}})
	}
	return s.Lab.Programs.SetCues(host, cues), nil
}
