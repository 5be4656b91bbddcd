package web

import (
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// health is a link's state as the map shows it.
type health string

const (
	active   health = "active"
	degraded health = "degraded" // narrower or slower than both ends can do
	linkOnly health = "init"
	down     health = "down"
	untold   health = "untold" // during an exercise, when the map is only the cabling plan
)

func healthOf(port *fabric.Port) health {
	if port == nil || port.Peer() == nil {
		return down
	}
	switch {
	case port.State() != mad.PortActive:
		return linkOnly
	case port.Degraded():
		return degraded
	default:
		return active
	}
}

type fabricMap struct {
	Nodes  []mapNode  `json:"nodes"`
	Trunks []mapTrunk `json:"trunks"`
}

type mapNode struct {
	Name     string      `json:"name"`
	Alarms   int         `json:"alarms"`
	Hosts    []mapHost   `json:"hosts"`
	Midplane mapMidplane `json:"midplane"`
}

// mapMidplane is the traces that have a switch chip at both ends.
type mapMidplane struct {
	Links    int       `json:"links"`
	Troubled []mapLink `json:"troubled"`
}

type mapHost struct {
	Name string  `json:"name"`
	Link mapLink `json:"link"`
}

// mapTrunk is all the cables between two chassis, which are given by their place in Nodes.
type mapTrunk struct {
	From  int       `json:"from"`
	To    int       `json:"to"`
	Links []mapLink `json:"links"`
}

type mapLink struct {
	Port   string `json:"port"`
	Health health `json:"health" enum:"active,degraded,init,down,untold"`
}

func (p *panel) fabricMap(_ api.None, outside bool) (fabricMap, error) {
	return drawMap(p.Lab, outside), nil
}

// drawMap gives only the cabling plan of an exercise.
func drawMap(l *lab.Lab, exercise bool) fabricMap {
	judge := func(port *fabric.Port) health {
		if exercise {
			return untold
		}
		return healthOf(port)
	}
	drawn, place := fabricMap{Nodes: []mapNode{}, Trunks: []mapTrunk{}}, map[*chassis.Chassis]int{}
	for index, c := range l.AllChassis() {
		place[c] = index
		node := mapNode{Name: c.Name(), Hosts: []mapHost{}, Midplane: mapMidplane{Troubled: []mapLink{}}}
		if !exercise {
			node.Alarms, node.Midplane = len(c.Alarms()), midplane(c)
		}
		drawn.Nodes = append(drawn.Nodes, node)
	}
	addHost := func(host *lab.Host, on *chassis.Slot, link mapLink) {
		node := &drawn.Nodes[place[on.Chassis()]]
		node.Hosts = append(node.Hosts, mapHost{host.Name, link})
	}
	for _, host := range l.Hosts() {
		if bay := host.Bay(); bay != nil {
			addHost(host, bay, mapLink{bay.Name(), judge(host.Chip().Node().Port(1))})
		}
	}
	trunks := map[[2]int]int{}
	for _, cable := range l.Cables() {
		near, far := cable.Ends[0], cable.Ends[1]
		if near.Slot == nil || far.Slot != nil && place[far.Slot.Chassis()] < place[near.Slot.Chassis()] {
			near, far = far, near
		}
		link := mapLink{near.Name(), judge(near.Port())}
		switch {
		case near.Slot == nil:
		case far.Host != nil:
			addHost(far.Host, near.Slot, link)
		case far.Slot != nil:
			pair := [2]int{place[near.Slot.Chassis()], place[far.Slot.Chassis()]}
			if _, known := trunks[pair]; !known {
				trunks[pair] = len(drawn.Trunks)
				drawn.Trunks = append(drawn.Trunks, mapTrunk{From: pair[0], To: pair[1]})
			}
			trunk := &drawn.Trunks[trunks[pair]]
			trunk.Links = append(trunk.Links, link)
		}
	}
	return drawn
}

func midplane(c *chassis.Chassis) mapMidplane {
	found := mapMidplane{Troubled: []mapLink{}}
	for _, slot := range c.Slots() {
		if slot.Part() == nil {
			continue
		}
		for index, chip := range slot.Part().Chips {
			for port := range chip.Node().Ports {
				if link := port.Link(); link != nil && slot.Part().SocketLabel(index+1, int(port.Number())) == 0 {
					if ends := link.Ends(); ends[0] == port && ends[1] != nil && port.Node().IsSwitch() && ends[1].Node().IsSwitch() {
						found.Links++
						if state := healthOf(port); state != active {
							found.Troubled = append(found.Troubled, mapLink{slot.PortName(index+1, int(port.Number())), state})
						}
					}
				}
			}
		}
	}
	return found
}
