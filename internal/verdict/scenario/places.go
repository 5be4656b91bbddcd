package scenario

import (
	"slices"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab"
)

// within reports whether a name is one of some others, or lies inside one.
func within(name string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return text.Within(name, other) })
}

func anyWithin(names, others []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return within(name, others) })
}

// placesOfHost names a host, its bay, and the far ends of its links.
func placesOfHost(l *lab.Lab, host *lab.Host) []string {
	places := []string{host.Name}
	if host.Bay() != nil {
		places = append(places, host.Bay().Name())
	}
	for port := range host.Chip().Node().Ports {
		socket := lab.Socket{Host: host, Label: int(port.Number())}
		if cable := l.CableAt(socket); cable != nil {
			places = append(places, cable.Far(socket).Name())
		} else if far := farEnd(port); far != nil {
			places = append(places, far.Node().Name+"/"+strconv.Itoa(int(far.Number())))
		}
	}
	return places
}

// placesOf names a target and what its links lead to.
func placesOf(l *lab.Lab, target lab.Target) []string {
	if target.Host != nil {
		return placesOfHost(l, target.Host)
	}
	if cable := l.CableAt(target.Socket()); target.Kind == chassis.SocketItem && cable != nil {
		return []string{cable.Ends[0].Name(), cable.Ends[1].Name()}
	}
	return []string{target.Name}
}

// farEnd returns the port at the other end of a port's link, whether or not that is up, or nil.
func farEnd(port *fabric.Port) *fabric.Port {
	if port.Link() == nil {
		return nil
	}
	ends := port.Link().Ends()
	if ends[0] == port {
		return ends[1]
	}
	return ends[0]
}
