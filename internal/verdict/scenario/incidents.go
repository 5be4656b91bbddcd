package scenario

import (
	"slices"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/param"
)

// incident is one thing that can go wrong in a drill, at one place.
type incident struct {
	// cause is a fault, or what a colleague has done.
	cause lab.Action
	// repair is done in order, with a wait after each.
	repair []lab.Action
	// places are what the cause and the repair touch. They may lose their links, and no other incident may be there.
	places []string
	found  string
}

// incidentKind makes incidents wherever a lab has room for them.
type incidentKind struct {
	level Level
	hint  string
	// complaint is for a cause that shows only to someone who sends MADs.
	complaint string
	list      func(*lab.Lab) []incident
}

func fault(kind, target string) lab.Action { return lab.AddFault{Kind: kind, Target: target} }

var incidentKinds = []incidentKind{
	{level: "beginner", hint: "A PSU with AC lit and DC dark has failed. `power show` tells the same.",
		list: inParts("psu-failure", " had failed.", hwprofiles.PSU)},
	{level: "beginner", hint: "`fans show` names a fan that has stopped. Fans are changed by the unit.",
		list: inParts("fan-stall", " had a stalled fan.", hwprofiles.FanUnit)},
	{level: "beginner", hint: "Look for a port that has a cable and no light, and follow the cable to its other end.",
		list: atHosts(func(host, port string) incident {
			return incident{cause: lab.Unplug{Target: port}, repair: []lab.Action{lab.Plug{Target: port}}, found: "The cable was out at " + port + "."}
		})},
	{level: "beginner", hint: "The warning of `ibswitches` holds the route to a node that does not answer. A crashed server keeps its link; restart it.",
		complaint: "ibnetdiscover has become slow, and warns of a time-out.",
		list: atHosts(func(host, _ string) incident {
			return incident{cause: fault("hung-agent", host), repair: []lab.Action{lab.Power{Action: lab.PowerCycle, Target: host}}, found: host + " had crashed, and kept its link."}
		})},
	{level: "intermediate", hint: widthHint, list: inHostCables("dead-lanes", " had dead lanes.")},
	{level: "intermediate", hint: errorsHint, list: inHostCables("bad-cable", " corrupted symbols.")},
	{level: "intermediate", hint: flapHint, list: inHostCables("flapping-link", " kept losing contact.")},
	{level: "intermediate", hint: "`alarms show` names a board that has lost its sensor. Release it by its latch before you replace it.",
		list: inParts("sensor-failure", " had lost a temperature sensor.", hwprofiles.Line, hwprofiles.Fabric)},
	{level: "advanced", hint: errorsHint + " If a new cable does not help, it is one of the two ports.",
		list: atHosts(func(host, port string) incident {
			return incident{cause: fault("bad-port", port), repair: []lab.Action{lab.Replace{Target: host}}, found: "The adapter of " + host + " corrupted symbols."}
		})},
	{level: "advanced", hint: "A port that stays in Init has been refused by the SM. `bad-ports show` says why; a GUID goes with the adapter.",
		list: duplicateGUIDs},
	{level: "advanced", hint: "Compare the LEDs of the boards, or look at `alarms show`. One that stays dark with power at hand has failed.",
		list: inParts("board-failure", " had failed.", hwprofiles.Line, hwprofiles.Fabric)},
	{level: "advanced", hint: widthHint, list: inTrunks("dead-lanes", " had dead lanes.")},
	{level: "advanced", hint: errorsHint, list: inTrunks("bad-cable", " corrupted symbols.")},
	{level: "advanced", hint: flapHint, list: inTrunks("flapping-link", " kept losing contact.")},
}

const (
	widthHint  = "`iblinkinfo`, or `width-check` under `utilities`, shows the width of every link. Retraining does not mend a wire."
	errorsHint = "Clear the counters with `ibqueryerrors -k`, wait, and run it again. Only the counts that grow matter."
	flapHint   = "LinkDowned climbs at both ends of a link that comes and goes. `ibqueryerrors` lists it."
)

// cabledHost is a host and the two ends of its one cable.
type cabledHost struct{ name, port, farPort string }

func (h cabledHost) places() []string { return []string{h.name, h.farPort} }

// cabledHosts leaves out blades, hosts with two cables, and the first host, on which the tools run.
func cabledHosts(l *lab.Lab) (all []cabledHost) {
	for index, host := range l.Hosts() {
		socket := lab.Socket{Host: host, Label: 1}
		cable := l.CableAt(socket)
		if index == 0 || host.Bay() != nil || cable == nil || !isActive(cable) || runsSM(host) || l.CableAt(lab.Socket{Host: host, Label: 2}) != nil {
			continue
		}
		all = append(all, cabledHost{host.Name, socket.Name(), cable.Far(socket).Name()})
	}
	return all
}

func atHosts(at func(host, port string) incident) func(*lab.Lab) []incident {
	return func(l *lab.Lab) (all []incident) {
		for _, host := range cabledHosts(l) {
			made := at(host.name, host.port)
			made.places = host.places()
			all = append(all, made)
		}
		return all
	}
}

// duplicateGUIDs gives each host the GUID of the one before it. By itself the fault would copy
// the first host, and the tools that run there crash on meeting their own GUID.
func duplicateGUIDs(l *lab.Lab) (all []incident) {
	hosts := cabledHosts(l)
	for index := 1; index < len(hosts); index++ {
		host, original := hosts[index], hosts[index-1]
		all = append(all, incident{
			cause:  lab.AddFault{Kind: "duplicate-guid", Target: host.name, Params: param.Values{"of": original.name}},
			repair: []lab.Action{lab.Replace{Target: host.name}}, places: slices.Concat(host.places(), original.places()),
			found: "The adapter of " + host.name + " had the GUID of " + original.name + ".",
		})
	}
	return all
}

func inCable(kind, port, what string) incident {
	return incident{cause: fault(kind, port), repair: []lab.Action{lab.Replace{Target: port}}, found: "The cable at " + port + what}
}

func inHostCables(kind, what string) func(*lab.Lab) []incident {
	return atHosts(func(_, port string) incident { return inCable(kind, port, what) })
}

func inTrunks(kind, what string) func(*lab.Lab) []incident {
	return func(l *lab.Lab) (all []incident) {
		for _, cable := range l.Cables() {
			if isTrunk(cable) && isActive(cable) {
				made := inCable(kind, cable.Ends[0].Name(), what)
				made.places = []string{cable.Ends[0].Name(), cable.Ends[1].Name()}
				all = append(all, made)
			}
		}
		return all
	}
}

// inParts leaves out the only part of its kind, and a board with the first host's cable.
func inParts(kind, what string, kinds ...hwprofiles.Kind) func(*lab.Lab) []incident {
	return func(l *lab.Lab) (all []incident) {
		var toolsAt *chassis.Slot
		if len(l.Hosts()) > 0 {
			if socket := (lab.Socket{Host: l.Hosts()[0], Label: 1}); l.CableAt(socket) != nil {
				toolsAt = l.CableAt(socket).Far(socket).Slot
			}
		}
		for _, sw := range l.AllChassis() {
			for _, slot := range sw.Slots(kinds...) {
				running := slices.DeleteFunc(slices.Clone(sw.Slots(slot.Spec().Kind)), func(s *chassis.Slot) bool { return s.Condition() != chassis.Condition(boards.Running) })
				if len(running) < 2 || !slices.Contains(running, slot) || slot.Spec().Fixed || slot == toolsAt || carriesSM(slot) {
					continue
				}
				made := incident{cause: fault(kind, slot.Name()), places: []string{slot.Name()}, found: slot.Name() + what}
				if latch := slices.IndexFunc(slot.Items(), func(item chassis.Item) bool { return item.Button == "latch" }); latch >= 0 && kind != "board-failure" {
					made.repair = []lab.Action{lab.Press{Target: slot.Items()[latch].Name}}
				}
				made.repair = append(made.repair, lab.Replace{Target: slot.Name()})
				all = append(all, made)
			}
		}
		return all
	}
}

func carriesSM(slot *chassis.Slot) bool {
	return slices.Contains(slot.Part().Chips, slot.Chassis().ManagementChip())
}
