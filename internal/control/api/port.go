package api

import (
	"cmp"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// Cabling is what can be seen of a socket's cable.
type Cabling struct {
	Plugged bool   `json:"plugged"`
	CableTo string `json:"cable_to,omitempty" doc:"Where the cable that belongs here leads"`
}

// CableView is what a cable's plugs say of it.
type CableView struct {
	Serial string           `json:"serial"`
	Kind   fabric.CableKind `json:"kind" enum:"copper,optical"`
	Meters float64          `json:"meters"`
	Vendor string           `json:"vendor,omitempty"`
	Part   string           `json:"part,omitempty"`
}

func (s *Server) cabling(socket lab.Socket) Cabling {
	cable := s.Lab.CableAt(socket)
	if cable == nil {
		return Cabling{}
	}
	return Cabling{cable.PluggedInto(socket), cable.Far(socket).Name()}
}

type PortRequest struct {
	Target string `query:"target" required:"true" maxLength:"256" example:"sw1/line3/7"`
}

// PortView is a port as its own chip has it, read without a MAD.
type PortView struct {
	Name      string `json:"name"`
	State     string `json:"state" enum:"Down,Init,Armed,Active"`
	PhysState string `json:"physical_state"`
	Width     string `json:"width"`
	Speed     string `json:"speed"`
	LID       uint16 `json:"lid" doc:"0 until an SM gives one, also where PortInfo shows 65535 for that"`
	GUID      string `json:"guid"`
	Chip      string `json:"chip"`
	ChipPort  uint8  `json:"chip_port"`
	Peer      string `json:"peer,omitempty" doc:"The far port, while the link is up"`
	Socket    bool   `json:"socket" doc:"False for a port that faces a midplane"`
	Cabling
	Cable    *CableView        `json:"cable,omitempty" doc:"The cable that is plugged in"`
	Counters map[string]uint64 `json:"counters" doc:"As PortCounters would show them"`
}

// PortViews is a port, or the first of a range.
type PortViews struct {
	PortView
	Others []PortView `json:"others,omitempty" doc:"The other ports of a range"`
}

var Port = view("/v1/port", "Look at a port: its state, peer and counters", onModel(func(s *Server, in PortRequest) (PortViews, error) {
	first, others, err := eachOf(in.Target, s.portView)
	return PortViews{first, others}, err
}))

func (s *Server) portView(name string) (PortView, error) {
	target, err := s.Lab.Resolve(name, chassis.SocketItem, chassis.PinItem)
	if err != nil {
		return PortView{}, err
	}
	port := target.Port
	shown := PortView{
		Name: target.Name, State: port.State().String(), PhysState: port.PhysState().String(), Width: port.Width().String(), Speed: port.Speed().String(),
		LID: uint16(port.EndPort().LID()), GUID: target.Chip.PortGUID(port).String(), Chip: port.Node().Name, ChipPort: port.Number(),
		Socket: target.Kind == chassis.SocketItem, Counters: map[string]uint64{},
	}
	if shown.Socket {
		shown.Cabling = s.cabling(target.Socket())
	}
	if cable, plugged := port.Link().Cable(); plugged {
		shown.Cable = &CableView{cable.Serial, cable.Kind, cable.Meters, cable.Vendor, cable.Part}
	}
	if peer := port.Peer(); peer != nil {
		shown.Peer = cmp.Or(shown.CableTo, peer.Node().Name+"/"+strconv.Itoa(int(peer.Number())))
	}
	for counter := range mad.CounterCount {
		shown.Counters[counter.String()] = target.Chip.Counter(port, counter)
	}
	return shown, nil
}
