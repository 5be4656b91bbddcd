package hostport

import (
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// description is a program's write to its adapter's node_desc. Linux takes any bytes there.
type description struct {
	Host string `json:"host"`
	Text []byte `json:"text"`
}

// Describe gives a host's adapter a node description, which lasts until the adapter restarts.
func (p *Ports) Describe(host *room.Host, text string) {
	_ = p.describe(input.Host, description{host.Name, []byte(text)}) // the host exists
}

func (p *Ports) applyDescription(d description, _ *input.Note) error {
	host, err := p.room.Host(d.Host)
	if err == nil {
		host.Chip().Describe(string(d.Text))
	}
	return err
}
