package observe

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sma"
)

// What MADs and /sys show is worked out, and not asked for: a MAD that is lost moves a counter, which the tool would then report.

// The sources that MADs reach. The subnet class stands for its directed routes too.
var (
	SubnetMADs      = Source{Interface: MAD, What: "subnet"}
	PerformanceMADs = Source{Interface: MAD, What: "performance"}
	SAMADs          = Source{Interface: MAD, What: "sa"}
)

// The parts of an adapter's folder in /sys. libibumad reads the first for any program.
const adapterState, adapterCounters = "state", "counters"

// How a node or a card answers.
const answering, silent, losing = "answers", "no answer", "loses "

const noSM = "no subnet manager"

// fabricSheet is what some nodes show, by their names in the model.
type fabricSheet struct {
	nodes map[string]nodeReading
	// portNames are those that users know.
	portNames map[portKey]string
}

type portKey struct {
	node   string
	number int
}

// nodeReading has only the answer of a node that gives none.
type nodeReading struct {
	answer string
	guid   mad.GUID
	// table says what is wrong with a switch's, and sm is the state of the subnet manager on the node.
	table, sm string
	links     []linkReading
	// errors has the counters that are not zero.
	errors map[counterKey]uint64
}

type linkReading struct {
	state mad.PortState
	width mad.Width
	speed mad.Speed
}

func (l linkReading) String() string {
	if l.state == mad.PortDown {
		return l.state.String()
	}
	return l.state.String() + " " + l.width.String() + " " + l.speed.String()
}

type counterKey struct {
	port    int
	counter mad.Counter
}

func (f fabricSheet) since(earlier sheet) (signs []Sign) {
	before, _ := earlier.(fabricSheet)
	note := func(surface Surface, name, was, is string) {
		if was != is {
			signs = append(signs, Sign{Surface: surface, Name: name, Was: was, Is: is, exact: surface != firmware.Counters})
		}
	}
	for node, was := range before.nodes {
		is := f.nodes[node]
		note(AnswerSurface, node, was.answer, is.answer)
		if is.answer == "" || is.answer == silent {
			continue
		}
		if was.guid != is.guid {
			note(GUIDSurface, node, was.guid.String(), is.guid.String())
		}
		note(TableSurface, node, was.table, is.table)
		note(firmware.SM, node, cmp.Or(was.sm, noSM), cmp.Or(is.sm, noSM))
		for index := range min(len(was.links), len(is.links)) {
			if was.links[index] != is.links[index] {
				note(firmware.Ports, f.portNames[portKey{node, index + 1}], was.links[index].String(), is.links[index].String())
			}
		}
		changes(was.errors, is.errors, func(key counterKey, was, is uint64) {
			name := f.portNames[portKey{node, key.port}] + " " + key.counter.String()
			note(firmware.Counters, name, strconv.FormatUint(was, 10), strconv.FormatUint(is, 10))
		})
	}
	return signs
}

func query(class mad.Class, attribute mad.Attribute) mad.MAD {
	request := make(mad.MAD, mad.Size)
	request.Init(class, mad.MethodGet, attribute, 0)
	return request
}

var (
	nodeQuery     = query(mad.ClassSubnetDirected, mad.AttrNodeInfo)
	countersQuery = query(mad.ClassPerformance, mad.AttrPortCounters)
	registerQuery = query(mad.ClassMellanox, mad.AttrRegisterBlock)
)

func answerTo(request mad.MAD, chip *sma.Agent) string {
	switch loss, delay := chip.Treats(request); {
	case loss >= 1:
		return silent
	case loss > 0:
		return fmt.Sprintf("%s%g%% of MADs", losing, 100*loss)
	case delay > 0:
		return answering + " after " + delay.Round(time.Millisecond).String()
	}
	return answering
}

func linksOf(chip *sma.Agent) (links []linkReading) {
	for port := range chip.Node().Ports {
		link := linkReading{state: port.State()}
		if link.state != mad.PortDown {
			link.width, link.speed = port.Width(), port.Speed()
		}
		links = append(links, link)
	}
	return links
}

// countersOf is the reading of a node whose performance agent is within reach.
func countersOf(chip *sma.Agent) nodeReading {
	reading := nodeReading{answer: answerTo(countersQuery, chip)}
	for port := range chip.Node().Ports {
		totals := port.Totals()
		for counter := range mad.XmitData {
			if totals[counter] == 0 || chip.Counter(port, counter) == 0 {
				continue
			}
			if reading.errors == nil {
				reading.errors = map[counterKey]uint64{}
			}
			reading.errors[counterKey{int(port.Number()), counter}] = chip.Counter(port, counter)
		}
	}
	return reading
}

// LinkedPort returns a host's first port that has a link, or nil.
func LinkedPort(host *lab.Host) *fabric.Port {
	for port := range host.Chip().Node().Ports {
		if port.State() != mad.PortDown {
			return port
		}
	}
	return nil
}

// found is a node that discovery has come to, and the port of it that has the LID.
type found struct {
	chip *sma.Agent
	port *fabric.Port
}

// discover goes from a host along every link that is up, and not past a switch that does not answer.
func discover(l *lab.Lab, from *lab.Host) []found {
	chips := make(map[*fabric.Node]*sma.Agent, len(l.Hosts()))
	for chip := range l.Chips {
		chips[chip.Node()] = chip
	}
	nodes := []found{{from.Chip(), cmp.Or(LinkedPort(from), from.Chip().Node().Port(1))}}
	delete(chips, from.Chip().Node())
	for index := 0; index < len(nodes); index++ {
		chip := nodes[index].chip
		if index > 0 && (!chip.Node().IsSwitch() || chip.Ignores(nodeQuery)) {
			continue
		}
		for port := range chip.Node().Ports {
			if far := port.Peer(); port.State() != mad.PortDown && far != nil && chips[far.Node()] != nil {
				nodes = append(nodes, found{chips[far.Node()], far.EndPort()})
				delete(chips, far.Node())
			}
		}
	}
	return nodes
}

// readSubnet is what directed routes show.
func (r *Reader) readSubnet(l *lab.Lab, nodes []found) fabricSheet {
	managers := map[*sma.Agent]string{}
	for _, c := range l.AllChassis() {
		if manager := c.SM(); manager != nil && manager.Status().State != mad.SMNotActive {
			managers[c.ManagementChip()] = manager.Status().State.String()
		}
	}
	sheet, own := fabricSheet{make(map[string]nodeReading, len(nodes)), r.portNames}, nodes[0].port.LID()
	for _, n := range nodes {
		node := n.chip.Node()
		reading := nodeReading{answer: answerTo(nodeQuery, n.chip), guid: n.chip.Identity.NodeGUID, sm: managers[n.chip], links: linksOf(n.chip)}
		switch {
		case !node.IsSwitch() || own == 0:
		// A right value follows the number of LIDs, and so is no sign of anything.
		case node.LinearTop() > mad.LastUnicastLID:
			reading.table = fmt.Sprintf("LinearFDBTop is %#x", uint16(node.LinearTop()))
		case node.Route(own) == mad.NoRoute:
			reading.table = fmt.Sprintf("no route to LID %d", own)
		}
		sheet.nodes[node.Name] = reading
	}
	return sheet
}

// readPerformance is what the performance agents show. Their MADs go by LID, and have to get there and back.
func (r *Reader) readPerformance(nodes []found) fabricSheet {
	arrives := func(from, to *fabric.Port) bool {
		outcome := from.Walk(fabric.Header{DLID: to.LID(), PKey: from.PKey(0)}, func(*fabric.Port) {})
		return to.LID() != 0 && outcome.Stop == fabric.Arrived && outcome.Port.Node() == to.Node()
	}
	sheet, own := fabricSheet{make(map[string]nodeReading, len(nodes)), r.portNames}, nodes[0].port
	for _, n := range nodes {
		if n.port == own || arrives(own, n.port) && arrives(n.port, own) {
			sheet.nodes[n.chip.Node().Name] = countersOf(n.chip)
		}
	}
	return sheet
}

// readAdapter is what one part of a host's /sys shows.
func (r *Reader) readAdapter(host *lab.Host, part string) fabricSheet {
	chip := host.Chip()
	reading := nodeReading{answer: answering, guid: chip.Identity.NodeGUID, links: linksOf(chip)}
	if part == adapterCounters {
		reading = countersOf(chip)
	}
	return fabricSheet{map[string]nodeReading{chip.Node().Name: reading}, r.portNames}
}

func portNames(l *lab.Lab) map[portKey]string {
	names := map[portKey]string{}
	for t := range l.Targets(chassis.PinItem, chassis.SocketItem) {
		key := portKey{t.Port.Node().Name, int(t.Port.Number())}
		if names[key] == "" || t.Kind == chassis.SocketItem || t.Host != nil {
			names[key] = t.Name
		}
	}
	return names
}

// PortsWithErrors lists the ports that a host can find, that have a LID, and whose error counters are not all zero.
func PortsWithErrors(l *lab.Lab, from *lab.Host) (ports []*fabric.Port) {
	for _, n := range discover(l, from) {
		for key := range countersOf(n.chip).errors {
			if port := n.chip.Node().Port(key.port); port.EndPort().LID() != 0 {
				ports = append(ports, port)
			}
		}
	}
	slices.SortFunc(ports, func(a, b *fabric.Port) int { return a.Index() - b.Index() })
	return slices.Compact(ports)
}
