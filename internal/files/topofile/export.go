package topofile

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sma"
)

// Snapshot is a copy of a lab's true fabric, to be written outside the model's goroutine.
type Snapshot struct {
	Graph
	name     string
	switches []string
	hosts    []string
	cables   []cable
}

type cable struct {
	ends  [2]cableEnd
	state string
	// width and speed are "" while the link is down.
	width, speed string
}

type cableEnd struct {
	socket string
	port   *Port
}

// Capture copies the chips, links and cables of a lab.
func Capture(l *lab.Lab) *Snapshot {
	s := &Snapshot{name: l.Name}
	ports := map[*fabric.Port]*Port{}
	captured := map[*sma.Agent]bool{}
	add := func(chip *sma.Agent) {
		if !captured[chip] {
			captured[chip], s.Nodes = true, append(s.Nodes, captureNode(l, chip, ports))
		}
	}
	for _, host := range l.Hosts() {
		s.hosts = append(s.hosts, host.Name)
		add(host.Chip())
	}
	for _, c := range l.AllChassis() {
		s.switches = append(s.switches, c.Name())
		for _, slot := range c.Slots() {
			if part := slot.Part(); part != nil {
				for _, chip := range part.Chips {
					add(chip)
				}
			}
		}
	}
	for port, copied := range ports {
		copied.Peer = ports[port.Peer()]
	}
	for _, laid := range l.Cables() {
		c := cable{state: "down"}
		for end, socket := range laid.Ends {
			c.ends[end] = cableEnd{socket.Name(), ports[socket.Port()]}
		}
		if port := laid.Ends[0].Port(); laid.Plugged != [2]bool{true, true} {
			c.state = "unplugged"
		} else if port != nil && port.Peer() != nil {
			c.state, c.width, c.speed = strings.ToLower(port.State().String()), port.Width().String(), port.Speed().String()
		}
		s.cables = append(s.cables, c)
	}
	return s
}

func captureNode(l *lab.Lab, chip *sma.Agent, ports map[*fabric.Port]*Port) *Node {
	identity, silicon := l.OwnIdentity(chip), chip.Node()
	node := &Node{
		ID: silicon.Name, Switch: silicon.IsSwitch(), Router: silicon.Spec().Type == mad.NodeRouter,
		GUID: identity.NodeGUID, SystemGUID: identity.SystemImageGUID,
		VendorID: identity.VendorID, DeviceID: identity.DeviceID, Description: new(chip.Description()),
		EnhancedPort0: new(silicon.Spec().EnhancedPort0), PortCount: silicon.Spec().Ports,
	}
	for number := range node.PortCount + 1 {
		if port := silicon.Port(number); port != nil {
			copied := node.port(number, 0)
			copied.GUID, copied.LID, copied.LMC = chip.PortGUID(port), chip.ShownLID(port), port.LMC()
			copied.Width, copied.Speed, ports[port] = port.Width(), port.Speed(), copied
		}
	}
	return node
}

// Format is a way to write a fabric.
type Format string

// The formats.
const (
	Ibnetdiscover Format = "ibnetdiscover"
	Dot           Format = "dot"
	CSV           Format = "csv"
	NodeNameMap   Format = "node-name-map"
)

// Formats lists them.
var Formats = []Format{Ibnetdiscover, Dot, CSV, NodeNameMap}

// Write returns the fabric in one of the formats.
func (s *Snapshot) Write(format Format) []byte {
	switch format {
	case Dot:
		return s.graphviz()
	case CSV:
		return s.table()
	case NodeNameMap:
		return s.nodeNameMap()
	default:
		return s.dump()
	}
}

// dump returns the links that are up as ibnetdiscover prints them, the first host first.
func (s *Snapshot) dump() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "#\n# Topology file: exported from the isrsim lab %s\n#\n", s.name)
	first := true
	for _, node := range s.Nodes {
		firstLink := node.FirstLink()
		if firstLink == nil {
			continue
		}
		if first {
			fmt.Fprintf(&out, "# Initiated from node %016x port %016x\n", uint64(node.GUID), uint64(firstLink.GUID))
			first = false
		}
		fmt.Fprintf(&out, "\nvendid=0x%x\ndevid=0x%x\nsysimgguid=0x%x\n", node.VendorID, node.DeviceID, uint64(node.SystemGUID))
		if own := firstLink.EndPort(); node.Switch {
			kind := "base"
			if *node.EnhancedPort0 {
				kind = "enhanced"
			}
			fmt.Fprintf(&out, "switchguid=0x%x(%[1]x)\nSwitch\t%d \"%s\"\t\t# \"%s\" %s port 0 lid %d lmc %d\n",
				uint64(node.GUID), node.PortCount, node.guidID(), node.shown(), kind, own.LID, own.LMC)
		} else {
			kind := "Ca"
			if node.Router {
				kind = "Rt"
			}
			fmt.Fprintf(&out, "%sguid=0x%x\n%s\t%d \"%s\"\t\t# \"%s\"\n", strings.ToLower(kind), uint64(node.GUID), kind, node.PortCount, node.guidID(), node.shown())
		}
		for port := range node.Links {
			peer, own := port.Peer, ""
			if !node.Switch {
				own = fmt.Sprintf("lid %d lmc %d ", port.LID, port.LMC)
			}
			fmt.Fprintf(&out, "%s\t\"%s\"%s\t\t# %s\"%s\" lid %d %dx%s\n", port.reference(), peer.Node.guidID(),
				peer.reference(), own, peer.Node.shown(), peer.EndPort().LID, port.Width.Lanes(), port.Speed)
		}
	}
	return out.Bytes()
}

// nodeNameMap gives each node its name in the lab, so that what the tools print can be used as a target.
func (s *Snapshot) nodeNameMap() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# Node names of the isrsim lab %s, for --node-name-map\n", s.name)
	for _, node := range s.Nodes {
		fmt.Fprintf(&out, "%s \"%s\"\n", node.GUID, node.ID)
	}
	return out.Bytes()
}

func (n *Node) shown() string { return text.Printable(*n.Description) }

func (p *Port) reference() string {
	if p.Node.Switch {
		return fmt.Sprintf("[%d]", p.Number)
	}
	return fmt.Sprintf("[%d](%x) ", p.Number, uint64(p.GUID))
}

// graphviz returns the chassis, the hosts and the cables between them. A cable whose link is down is dashed.
func (s *Snapshot) graphviz() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "graph %q {\n\trankdir=LR\n\tedge [fontsize=8]\n", s.name)
	for _, name := range s.switches {
		fmt.Fprintf(&out, "\t%q [shape=box]\n", name)
	}
	for _, name := range s.hosts {
		fmt.Fprintf(&out, "\t%q\n", name)
	}
	for _, c := range s.cables {
		from, fromPort, _ := strings.Cut(c.ends[0].socket, "/")
		to, toPort, _ := strings.Cut(c.ends[1].socket, "/")
		style := "solid"
		if c.width == "" {
			style = "dashed"
		}
		if from != "" && to != "" {
			fmt.Fprintf(&out, "\t%q -- %q [taillabel=%q, headlabel=%q, tooltip=%q, style=%s]\n", from, to, fromPort, toPort, cmp.Or(c.width+c.speed, c.state), style)
		}
	}
	out.WriteString("}\n")
	return out.Bytes()
}

// table returns a table with a row for each cable.
func (s *Snapshot) table() []byte {
	rows := [][]string{{
		"from", "from_guid", "from_port", "from_lid", "from_description",
		"to", "to_guid", "to_port", "to_lid", "to_description", "state", "width", "speed",
	}}
	for _, c := range s.cables {
		rows = append(rows, append(append(c.ends[0].cells(), c.ends[1].cells()...), c.state, c.width, c.speed))
	}
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(rows) // a buffer takes everything
	return out.Bytes()
}

func (e cableEnd) cells() []string {
	if e.port == nil {
		return []string{e.socket, "", "", "", ""}
	}
	description := e.port.Node.shown()
	// A spreadsheet would run these as formulas.
	if strings.IndexAny(strings.TrimSpace(description), "=+-@") == 0 {
		description = "'" + description
	}
	return []string{e.socket, e.port.Node.GUID.String(), strconv.Itoa(e.port.Number), strconv.Itoa(int(e.port.EndPort().LID)), description}
}
