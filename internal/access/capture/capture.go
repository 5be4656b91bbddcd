package capture

import (
	"errors"
	"fmt"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/hostport"
)

// Scope says which packets to take. Its zero value takes each packet of the lab once, as it is sent.
type Scope struct {
	// Host, a name or a range, takes what those hosts send and receive.
	Host string
	// Port, a name or a range, takes what crosses those ports' links.
	Port string
	// NewPrograms narrows Host to the programs that open its ports from now on. Host then defaults to the first.
	NewPrograms bool
}

// Check refuses a scope that could never be right.
func (s Scope) Check() error {
	if s.Port != "" && (s.Host != "" || s.NewPrograms) {
		return errors.New("a capture is of a host or of a port; give one of them")
	}
	return nil
}

// Capture is a tap on a lab. It only looks, so it is no input and is not recorded.
type Capture struct {
	lab *lab.Lab
	*queue
	remove []func()
}

// Start begins to queue packets. It runs on the model's goroutine.
func Start(l *lab.Lab, scope Scope) (*Capture, error) {
	c := &Capture{lab: l, queue: newQueue(maxQueuedPackets)}
	switch {
	case scope.NewPrograms:
		return c, c.tapPrograms(scope.Host)
	case scope.Host != "":
		return c, c.tapHosts(scope.Host)
	case scope.Port != "":
		return c, c.tapPorts(scope.Port)
	}
	c.tap(func(seen fabric.Sighting) {
		if seen.Stage == fabric.Leaving {
			c.keep(seen)
		}
	})
	return c, nil
}

// Stop takes the tap away. It runs on the model's goroutine.
func (c *Capture) Stop() {
	for _, remove := range c.remove {
		remove()
	}
	c.remove = nil
}

func (c *Capture) tap(see func(fabric.Sighting)) {
	c.remove = append(c.remove, c.lab.Fabric().Tap(see))
}

// keep dates an answer from a slow agent by when its receiver gets it.
func (c *Capture) keep(seen fabric.Sighting) {
	c.add(Message{Time: c.lab.Clock.Date().Add(seen.Packet.Delay), Packet: seen.Packet, Corrupted: seen.Corrupted}, seen.Hop)
}

// hostNames returns the hosts of a range. Hosts and ports are kept by name, so that a capture goes on with a replaced part.
func (c *Capture) hostNames(pattern string) (map[string]bool, error) {
	targets, err := c.lab.ResolveAll(pattern, lab.HostItem)
	names := map[string]bool{}
	for _, target := range targets {
		names[target.Host.Name] = true
	}
	return names, err
}

func (c *Capture) tapHosts(pattern string) error {
	hosts, err := c.hostNames(pattern)
	if err != nil {
		return err
	}
	chosen := func(port *fabric.Port) bool { return !port.Node().IsSwitch() && hosts[port.Node().Name] }
	c.tap(func(seen fabric.Sighting) {
		if seen.Stage == fabric.Leaving && chosen(seen.From) || seen.Stage == fabric.Arriving && chosen(seen.To) && !chosen(seen.From) {
			c.keep(seen)
		}
	})
	return nil
}

type place struct {
	chip string
	port uint8
}

func placeOf(port *fabric.Port) place { return place{port.Node().Name, port.Number()} }

func (c *Capture) tapPorts(pattern string) error {
	targets, err := c.lab.ResolveAll(pattern, chassis.SocketItem, chassis.PinItem)
	if err != nil {
		return err
	}
	chosen := map[place]bool{}
	for _, target := range targets {
		if target.Port.Number() == 0 {
			return fmt.Errorf("%s is a switch's management port, which has no link; capture the whole lab", target.Name)
		}
		chosen[placeOf(target.Port)] = true
	}
	c.tap(func(seen fabric.Sighting) {
		switch {
		case seen.Stage != fabric.Crossing:
		case chosen[placeOf(seen.To)]:
			c.keep(seen)
		case chosen[placeOf(seen.From)]:
			seen.Corrupted = false // it left intact
			c.keep(seen)
		}
	})
	return nil
}

func (c *Capture) tapPrograms(pattern string) error {
	if all := c.lab.Hosts(); pattern == "" && len(all) > 0 {
		pattern = all[0].Name
	}
	hosts, err := c.hostNames(pattern)
	if err != nil {
		return err
	}
	before, sending := c.lab.Programs.Opened(), false
	c.remove = append(c.remove, c.lab.Programs.Passing.Watch(func(passage hostport.Passage) {
		switch channel := passage.Channel; {
		case channel.ID() <= before || !hosts[channel.Host().Name]:
		case passage.Delivered == nil:
			sending = true
		default:
			c.keep(fabric.Sighting{Packet: *passage.Delivered})
		}
	}))
	c.tap(func(seen fabric.Sighting) {
		if sending {
			sending = false
			c.keep(seen)
		}
	})
	return nil
}
