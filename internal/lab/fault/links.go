package fault

import (
	"fmt"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/room"
)

// seat is where the defect of a link sits.
type seat uint8

const (
	usualSeat seat = iota
	inCable
	inPort
	inMidplane
)

// firstPort takes a host to mean its first port.
func firstPort(target room.Target) room.Target {
	if target.Kind == room.HostItem {
		return room.HostTargets(target.Host)[1]
	}
	return target
}

func bindLink(f *Fault, target room.Target) error {
	target = firstPort(target)
	atSocket := target.Kind == chassis.SocketItem
	link := target.Port.Link()
	if lanes, has := f.settings.defect.Lanes, target.Port.WidthSupported().Lanes(); lanes >= has {
		return fmt.Errorf("%s has %d lanes; lanes= is how many still work, so it must be fewer", target.Name, has)
	}
	switch seat := f.settings.seat; {
	case seat == inPort, seat == usualSeat && !atSocket:
		return bindPorts(f, target)
	case seat == inMidplane && (atSocket || link == nil):
		return fmt.Errorf("%s is not on a midplane link; name a chip's port, such as sw1/line3/chip1/4", target.Name)
	case seat == inMidplane:
		if target.Host != nil {
			// The trace stays with the bay, when the host moves on.
			bay := target.Host.Bay()
			target.Name, target.Chassis = bay.PortName(1, target.Number), bay.Chassis()
		}
		f.carrier = chassisCarrier(target, link)
		f.repair = "none: the midplane is part of the chassis; disable the port or use another slot"
	case !atSocket:
		return fmt.Errorf("%s takes no cable; use in=port or in=midplane", target.Name)
	default:
		cable := f.set.room.CableAt(target.Socket())
		if cable == nil {
			return fmt.Errorf("%s has no cable; plug one in, or use in=port", target.Name)
		}
		link = cable.Link
		f.carrier, f.repair = carrier{link: link, socket: target.Socket()}, "replace the cable"
	}
	f.inflict = func() func() { return link.Afflict(f.settings.defect) }
	return nil
}

func bindBabbler(f *Fault, target room.Target) error {
	err := bindPorts(f, firstPort(target))
	f.repair = f.kind.repair
	return err
}

func bindPorts(f *Fault, target room.Target) error {
	ports := []*fabric.Port{target.Port}
	if target.Port == nil {
		chips, err := chipsOf(target)
		if err != nil {
			return err
		}
		ports = nil
		for _, chip := range chips {
			for port := range chip.Node().Ports {
				ports = append(ports, port)
			}
		}
	}
	f.carrier, f.repair = partCarrier(target), newPartRepair
	f.inflict = func() func() {
		return inflictEach(ports, func(port *fabric.Port) func() { return port.Afflict(f.settings.defect) })
	}
	return nil
}

// inflictEach puts a cause into several things, and returns the cure of them all.
func inflictEach[T any](things []T, inflict func(T) (cure func())) (cure func()) {
	var cures []func()
	for _, thing := range things {
		cures = append(cures, inflict(thing))
	}
	return func() {
		for _, cure := range cures {
			cure()
		}
	}
}
