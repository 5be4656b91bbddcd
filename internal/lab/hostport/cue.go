package hostport

import "github.com/isrsim/isrsim/internal/lab/room"

// Cue is an input that waits for a host's programs to send some MADs. The wait changes
// nothing, and so is not recorded; the input is, in its place among the MADs.
type Cue struct {
	After uint64
	// Do runs when that MAD has left the door, and so may enter it.
	Do func() error
}

// CueOutcome is what became of a cue.
type CueOutcome struct {
	Reached bool   `json:"reached" doc:"The host has sent that many MADs"`
	Refusal string `json:"refusal,omitempty" doc:"Why the action was then refused"`
}

type cue struct {
	CueOutcome
	atTotal uint64
	do      func() error
}

// SetCues replaces a host's cues by some that count from now, and returns what became of the old ones.
func (p *Ports) SetCues(host *room.Host, cues []Cue) []CueOutcome {
	m, outcomes := p.meterOf(host), []CueOutcome{}
	for _, old := range m.cues {
		outcomes = append(outcomes, old.CueOutcome)
	}
	m.cues = nil
	for _, wanted := range cues {
		m.cues = append(m.cues, &cue{atTotal: m.total + wanted.After, do: wanted.Do})
	}
	return outcomes
}

func (m *meter) runCues() {
	for _, c := range m.cues {
		if c.Reached || m.total < c.atTotal {
			continue
		}
		c.Reached = true
		if err := c.do(); err != nil {
			c.Refusal = err.Error()
		}
	}
}
