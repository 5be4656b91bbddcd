package soak

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/test/harness"
)

const (
	viaAPI  = "port by control API"
	viaLEDs = "port by LEDs"
	viaCLI  = "port by CLI"
	viaSNMP = "port by SNMP"
	viaMAD  = "port by MAD"
)

var surfaces = []string{viaAPI, viaLEDs, viaCLI, viaSNMP, viaMAD}

// checkLinks holds every port against its far end, its power and its cable.
func (r *round) checkLinks() error {
	var nodes []*fabric.Node
	for _, host := range r.lab.Hosts() {
		nodes = append(nodes, host.Chip().Node())
	}
	for _, c := range r.lab.AllChassis() {
		for _, slot := range c.Slots() {
			if part := slot.Part(); part != nil {
				for _, chip := range part.Chips {
					nodes = append(nodes, chip.Node())
					if chip.Node().Powered() && (!c.Live() || slot.Connected() == nil) {
						return fmt.Errorf("%s runs without power", chip.Node().Name)
					}
				}
			}
		}
	}
	for _, node := range nodes {
		for port := range node.Ports {
			up, peer := port.State() != mad.PortDown, port.Peer()
			if up != (peer != nil) || up != (port.PhysState() == mad.PhysLinkUp) ||
				up && (!node.Powered() || peer.Peer() != port || peer.Width() != port.Width() || peer.Speed() != port.Speed()) {
				return fmt.Errorf("%s port %d is %v and %v, which its power or its far end belies", node.Name, port.Number(), port.State(), port.PhysState())
			}
		}
	}
	for _, cable := range r.lab.Cables() {
		for end, socket := range cable.Ends {
			if port := socket.Port(); port != nil && port.Peer() != nil && (cable.Plugged != [2]bool{true, true} || port.Peer() != cable.Ends[1-end].Port()) {
				return fmt.Errorf("%s has a link that is not its cable's", socket.Name())
			}
		}
	}
	return nil
}

// compareSurfaces looks at one port of a switch in every way that is open, and holds each against the chip.
func (r *round) compareSurfaces() {
	target, err := r.lab.Resolve(r.name(chassis.SocketItem), chassis.SocketItem)
	if err == nil && target.Host != nil {
		target, err = r.lab.Resolve(r.lab.CableAt(target.Socket()).Far(target.Socket()).Name(), chassis.SocketItem)
	}
	if err != nil || target.Host != nil {
		return
	}
	r.tell("compare %s", target.Name)
	r.compareAPI(target)
	r.compareLEDs(target)
	for _, sw := range r.switches {
		if sw.Chassis == target.Chassis && sw.HasSM() && sw.Master() != nil && target.Slot.Connected() != nil {
			r.compareCLI(sw, target)
			r.compareSNMP(sw, target)
		}
	}
	r.compareMAD(target)
}

func agree[T comparable](r *round, surface string, target lab.Target, shown, truth T) {
	r.t.Helper()
	r.counts.count(surface, true)
	if shown != truth {
		r.check(fmt.Errorf("%s: %s shows %v, but is %v", surface, target.Name, shown, truth))
	}
}

// portFacts is what several surfaces tell of a port.
type portFacts struct {
	state, physical, width, speed string
	lid                           mad.LID
}

func factsOf(port *fabric.Port) portFacts {
	return portFacts{port.State().String(), port.PhysState().String(), port.Width().String(), port.Speed().String(), port.EndPort().LID()}
}

func (r *round) compareAPI(target lab.Target) {
	view, err := api.Port.Call(r.t.Context(), r.api, api.PortRequest{Target: target.Name})
	r.check(err)
	agree(r, viaAPI, target, portFacts{view.State, view.PhysState, view.Width, view.Speed, mad.LID(view.LID)}, factsOf(target.Port))
}

func (r *round) compareLEDs(target lab.Target) {
	leds, err := api.LEDs.Call(r.t.Context(), r.api, api.LookRequest{Target: target.Name})
	r.check(err)
	for _, led := range target.Slot.Part().Model.Panel.LEDs {
		lit := target.Port.State() == mad.PortActive || led.Shows == hwprofiles.PhysicalLink && target.Port.State() != mad.PortDown
		shown := leds[target.Name+"/"+led.Name].State
		agree(r, viaLEDs, target, shown == boards.Lit || shown == boards.Blink, lit)
	}
}

func (r *round) compareCLI(sw *managed, target lab.Target) {
	var out strings.Builder
	name := strings.TrimPrefix(target.Name, sw.Name()+"/")
	r.check(sw.cli.Run(r.t.Context(), "enable", "soak", []string{"port show " + name}, &out))
	truth := factsOf(target.Port)
	if target.Port.State() == mad.PortDown {
		truth.width, truth.speed = "-", "-"
	}
	if !target.Port.Node().Powered() {
		truth.physical = "no power"
	}
	chip := target.Port.Node().Name
	row := fmt.Sprintln(name, truth.state, truth.physical, truth.width, truth.speed, chip[strings.LastIndexByte(chip, '/')+1:], truth.lid, target.Port.Number())
	shown, wanted := strings.Join(strings.Fields(out.String()), " "), strings.TrimSpace(row)
	if strings.Contains(shown, " "+wanted+" ") {
		shown = wanted
	}
	agree(r, viaCLI, target, shown, wanted)
}

func (r *round) compareSNMP(sw *managed, target lab.Target) {
	const (
		ifEntry, ifHighSpeed = ".1.3.6.1.2.1.2.2.1", ".1.3.6.1.2.1.31.1.1.1.15"
		up, down, dormant    = 1, 2, 5
	)
	config := sw.Config().SNMP
	if !sw.Reachable() || !config.Enabled || len(config.Communities) == 0 {
		return
	}
	socket, err := net.Dial("udp4", sw.snmp.String())
	r.check(err)
	defer socket.Close()
	client := gosnmp.GoSNMP{Conn: socket, Version: gosnmp.Version2c, Community: config.Communities[0]}
	index := "." + strconv.Itoa(1000*(1+slices.Index(sw.Slots(), target.Slot))+target.Number)
	var asked []gosnmp.SnmpPDU
	for _, column := range []string{ifEntry + ".2", ifEntry + ".8", ifHighSpeed} {
		asked = append(asked, gosnmp.SnmpPDU{Name: column + index, Type: gosnmp.Null})
	}
	// The client's own Get would take a buffer of 64 KiB, and retry by the wall clock.
	request, err := client.SnmpEncodePacket(gosnmp.GetRequest, asked, 0, 0)
	r.check(err)
	_, err = socket.Write(request)
	r.check(cmp.Or(err, socket.SetReadDeadline(time.Now().Add(harness.Patience))))
	datagram := make([]byte, 512)
	size, err := socket.Read(datagram)
	r.check(err)
	answer, err := client.SnmpDecodePacket(datagram[:size])
	r.check(err)
	status, megabits := dormant, 1000*target.Port.Speed().DataGbps(target.Port.Width())
	if state := target.Port.State(); state == mad.PortActive {
		status = up
	} else if state == mad.PortDown {
		status, megabits = down, 0
	}
	values := answer.Variables
	agree(r, viaSNMP, target, fmt.Sprintf("%s/%s %v %v", sw.Name(), values[0].Value, values[1].Value, values[2].Value), fmt.Sprintf("%s %v %v", target.Name, status, megabits))
}

func (r *round) compareMAD(target lab.Target) {
	from := r.program()
	_, routes := routesFrom(from.port)
	route, linked := routes[target.Port.Node()]
	if !linked {
		return
	}
	truth, own := factsOf(target.Port), make(mad.PortInfo, mad.PortInfoSize)
	target.Chip.ReadPortInfo(target.Port.EndPort(), own)
	request := directed(route, mad.AttrPortInfo, uint32(target.Port.Number()))
	mad.SMP(request.MAD).SetMKey(own.MKey())
	faulty := len(r.lab.Faults()) > 0
	switch answer := r.ask(from, request); {
	case answer != nil:
		info := mad.PortInfo(mad.SMP(answer).Data())
		agree(r, viaMAD, target, portFacts{info.State().String(), info.PhysState().String(), info.WidthActive().String(), info.Speed().String(), truth.lid}, truth)
	case !faulty:
		r.check(fmt.Errorf("nothing is faulty, yet %s does not answer %s on the route %v", target.Name, from.host.Name, route))
	}
}

// look reads a view of the whole lab, which may refuse but never break.
func (r *round) look() bool {
	sw := pick(r, r.lab.AllChassis()).Name()
	path := oneOf(r, "/metrics", "/v1/status", "/v1/reach", "/v1/faults", "/v1/traffic", "/v1/export", "/v1/export?format=csv",
		"/v1/export?format=dot", "/v1/chassis?chassis="+sw, "/v1/i2c?chassis="+sw, "/v1/sensors?target="+sw)
	r.tell("GET %s", path)
	body, err := r.api.Open(r.t.Context(), http.MethodGet, path, nil)
	if refusal, is := errors.AsType[*api.Error](err); is && refusal.Status == http.StatusConflict {
		return false
	}
	r.check(err)
	defer body.Close()
	size, err := io.Copy(io.Discard, body)
	if err == nil && size == 0 {
		err = errors.New("the answer is empty")
	}
	r.check(err)
	return true
}

// checkSaved saves the lab in whatever state it is, and starts the copy.
func (r *round) checkSaved() {
	r.tell("save")
	saved, err := api.Save.Call(r.t.Context(), r.api, api.None{})
	r.check(err)
	spec, err := labfile.Parse(hwprofiles.Builtin(), "saved.yaml", []byte(saved.Text))
	var twin *lab.Lab
	if err == nil {
		twin, err = lab.New(spec, lab.Options{})
	}
	if err != nil {
		r.check(fmt.Errorf("the saved lab does not start: %w\n%s", err, saved.Text))
	}
	twin.Clock.Close()
	r.counts.count("saved and started", true)
}
