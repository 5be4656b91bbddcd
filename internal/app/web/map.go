package web

import (
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab"
)

type fabricMap struct {
	Nodes  []mapNode  `json:"nodes"`
	Trunks []mapTrunk `json:"trunks"`
	Adrift []mapHost  `json:"adrift" doc:"The hosts from which no cable leads to a switch"`
}

type mapNode struct {
	Name     string      `json:"name"`
	Alarms   int         `json:"alarms"`
	Hosts    []mapHost   `json:"hosts"`
	Loose    []mapLink   `json:"loose" doc:"The cables whose other end is free"`
	Midplane mapMidplane `json:"midplane"`
}

// mapMidplane is the links that the line boards which are there should have.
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
	Health health `json:"health" enum:"active,errors,degraded,init,down,untold"`
	Errors string `json:"errors,omitempty" doc:"The first error counter that has reached its threshold"`
}

func (p *Panel) fabricMap(_ api.None, concealed bool) (fabricMap, error) {
	return survey(p.Lab, concealed).drawMap(), nil
}

func (s surveyor) drawMap() fabricMap {
	drawn, place := fabricMap{Nodes: []mapNode{}, Trunks: []mapTrunk{}, Adrift: []mapHost{}}, map[*chassis.Chassis]int{}
	for index, c := range s.AllChassis() {
		place[c] = index
		node := mapNode{Name: c.Name(), Hosts: []mapHost{}, Loose: []mapLink{}, Midplane: mapMidplane{Troubled: []mapLink{}}}
		if !s.concealed {
			node.Alarms, node.Midplane = len(c.Alarms()), s.midplane(c)
		}
		drawn.Nodes = append(drawn.Nodes, node)
	}
	for _, host := range s.Hosts() {
		s.addHost(&drawn, place, host)
	}
	trunks := map[[2]int]int{}
	for _, cable := range s.Cables() {
		near, far := cable.Ends[0], cable.Ends[1]
		if near.Slot == nil || far.Slot != nil && place[far.Slot.Chassis()] < place[near.Slot.Chassis()] {
			near, far = far, near
		}
		if near.Slot == nil || far.Host != nil {
			continue
		}
		from, link := place[near.Slot.Chassis()], s.link(near.Name(), near.Port())
		if far.Slot == nil {
			drawn.Nodes[from].Loose = append(drawn.Nodes[from].Loose, link)
			continue
		}
		pair := [2]int{from, place[far.Slot.Chassis()]}
		if _, known := trunks[pair]; !known {
			trunks[pair] = len(drawn.Trunks)
			drawn.Trunks = append(drawn.Trunks, mapTrunk{From: pair[0], To: pair[1]})
		}
		trunk := &drawn.Trunks[trunks[pair]]
		trunk.Links = append(trunk.Links, link)
	}
	return drawn
}

// addHost draws a host once for each port that leads to a switch, and adrift if none does.
func (s surveyor) addHost(drawn *fabricMap, place map[*chassis.Chassis]int, host *lab.Host) {
	node, isDrawn := host.Chip().Node(), false
	for port := range node.Ports {
		socket := lab.Socket{Host: host, Label: int(port.Number())}
		var on *chassis.Slot
		var name string
		if cable := s.CableAt(socket); cable != nil {
			on, name = cable.Far(socket).Slot, cable.Far(socket).Name()
		} else if bay := host.Bay(); bay != nil && (socket.Label == 1 || facesModule(bay, socket.Label)) {
			on, name = bay, bay.Name()
		}
		if on != nil {
			hosts := &drawn.Nodes[place[on.Chassis()]].Hosts
			*hosts = append(*hosts, mapHost{host.Name, s.link(name, port)})
			isDrawn = true
		}
	}
	if !isDrawn {
		drawn.Adrift = append(drawn.Adrift, mapHost{host.Name, s.link(host.Name+"/1", node.Port(1))})
	}
}

// facesModule reports whether a port of a blade's adapter has an InfiniBand module across the midplane.
func facesModule(bay *chassis.Slot, port int) bool {
	return slices.ContainsFunc(bay.PortMap(), func(mapped chassis.MappedPort) bool {
		return mapped.Medium == hwprofiles.InfiniBand && mapped.Port == port && mapped.Status == chassis.PortOK
	})
}

// midplane counts the links to a fabric board that is missing as down. An empty slot for a line board is no loss.
func (s surveyor) midplane(c *chassis.Chassis) mapMidplane {
	found := mapMidplane{Troubled: []mapLink{}}
	for pins := range c.MidplaneLinks {
		near, far := pins[0], pins[1]
		if isFabricSlot(c.Slot(near.Slot)) {
			near, far = far, near
		}
		port := switchPortAt(c, near)
		if port == nil || !isFabricSlot(c.Slot(far.Slot)) && switchPortAt(c, far) == nil {
			continue
		}
		found.Links++
		if link := s.link(c.Slot(near.Slot).PortName(near.Chip, near.Port), port); link.Health != active {
			found.Troubled = append(found.Troubled, link)
		}
	}
	return found
}

func isFabricSlot(slot *chassis.Slot) bool {
	return slot != nil && slot.Spec().Kind == hwprofiles.Fabric
}

// switchPortAt returns nil unless a switch chip is at the pin.
func switchPortAt(c *chassis.Chassis, pin hwprofiles.Pin) *fabric.Port {
	slot := c.Slot(pin.Slot)
	if slot == nil || slot.Part() == nil {
		return nil
	}
	port := slot.Part().Port(pin.Chip, pin.Port)
	if port == nil || !port.Node().IsSwitch() {
		return nil
	}
	return port
}
