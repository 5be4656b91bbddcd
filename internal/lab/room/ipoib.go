package room

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/hoststack"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

// driver is a host's InfiniBand driver, bound to the adapter that the host has now.
type driver struct {
	room *Room
	host *Host
	chip *sma.Agent
	// interfaces is by port number, and has nil for a port that has never been Active.
	interfaces []*hoststack.Interface
	unwatch    [3]func()
}

// bindDriver makes a host bring IPoIB up on each port that goes Active.
func (r *Room) bindDriver(host *Host) {
	chip := host.Chip()
	if old := host.driver; old != nil {
		if old.chip == chip {
			return
		}
		// A blade that was put aside can become another host's.
		for _, cancel := range old.unwatch {
			cancel()
		}
	}
	d := &driver{room: r, host: host, chip: chip, interfaces: make([]*hoststack.Interface, chip.Node().Spec().Ports+1)}
	host.driver, d.unwatch = d, [...]func(){
		chip.Node().StateChanged.Watch(func(change fabric.Transition) { d.review(change.Port) }),
		chip.Reregister.Watch(d.review),
		chip.Reconfigured.Watch(d.review),
	}
}

func (d *driver) review(port *fabric.Port) {
	ipoib := d.interfaces[port.Number()]
	switch {
	case d.room.loadingTwin: // the driver joins when an SM makes itself known
	case port.State() == mad.PortActive:
		d.interfaceOn(port).Restart()
	case ipoib != nil:
		ipoib.Stop()
	}
}

// interfaceOn returns a port's interface, which it makes if need be.
func (d *driver) interfaceOn(port *fabric.Port) *hoststack.Interface {
	if d.interfaces[port.Number()] == nil {
		d.interfaces[port.Number()] = hoststack.New(d.room.Clock, &driverPort{d.chip.Endpoint(port), d, port})
	}
	return d.interfaces[port.Number()]
}

type driverPort struct {
	mad.Endpoint
	driver *driver
	port   *fabric.Port
}

func (p *driverPort) GUID() mad.GUID             { return p.driver.chip.PortGUID(p.port) }
func (p *driverPort) ReadInfo(info mad.PortInfo) { p.driver.chip.ReadPortInfo(p.port, info) }
func (p *driverPort) FirstPKey() mad.PKey        { return p.port.PKey(0) }

func (p *driverPort) Log(severity event.Severity, text string) {
	p.driver.room.Record(severity, event.Multicast, fmt.Sprintf("%s/%d", p.driver.host.Name, p.port.Number()), text)
}

// IPoIB returns the interface on one of the host's ports, or nil if the port has never been Active.
func (h *Host) IPoIB(port *fabric.Port) *hoststack.Interface {
	return h.driver.interfaces[port.Number()]
}

// Joined reports whether any of the host's ports has joined its IPoIB broadcast group.
func (h *Host) Joined() bool {
	return slices.ContainsFunc(h.driver.interfaces, func(i *hoststack.Interface) bool { return i != nil && i.State() == hoststack.Joined })
}
