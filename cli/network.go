package cli

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// AddressParam is an IPv4 address.
func AddressParam(name, help string) *Param[netip.Addr] {
	return &Param[netip.Addr]{Name: name, Help: help, Parse: func(_ *chassis.Chassis, word string) (netip.Addr, error) {
		address, err := netip.ParseAddr(word)
		if err != nil || !address.Is4() {
			return address, errors.New("expected an IPv4 address such as 192.168.1.10")
		}
		return address, nil
	}}
}

// MaskParam is the length of a netmask.
var MaskParam = &Param[int]{Name: "mask", Help: "A netmask such as 255.255.255.0, or its length", Parse: func(_ *chassis.Chassis, word string) (int, error) {
	if length, err := strconv.ParseUint(strings.TrimPrefix(word, "/"), 10, 5); err == nil {
		return int(length), nil
	}
	mask, _ := netip.ParseAddr(word)
	if length, bits := net.IPMask(mask.AsSlice()).Size(); bits == 32 {
		return length, nil
	}
	return 0, errors.New("expected a netmask such as 255.255.255.0")
}}

// ReceiverParam is a real address to which traps or log lines go.
func ReceiverParam(usualPort uint16) *Param[netip.AddrPort] {
	help := fmt.Sprintf("A real IPv4 address, with :PORT unless that is %d", usualPort)
	return &Param[netip.AddrPort]{Name: "receiver", Help: help, Parse: func(_ *chassis.Chassis, word string) (netip.AddrPort, error) {
		if !strings.Contains(word, ":") {
			word = fmt.Sprint(word, ":", usualPort)
		}
		address, err := netip.ParseAddrPort(word)
		if err != nil {
			return address, errors.New("expected an address such as 127.0.0.1 or 127.0.0.1:1162")
		}
		return address, nil
	}}
}

// Deleting returns the do of a command that takes one item out of a list in the settings.
func Deleting[T any](what string, list func(*chassis.Config) *[]T, chosen func(*Call, T) bool) func(*Call, *chassis.Chassis) error {
	return func(c *Call, _ *chassis.Chassis) error {
		return c.Configure(func(config *chassis.Config) error {
			items := list(config)
			at := slices.IndexFunc(*items, func(item T) bool { return chosen(c, item) })
			if at < 0 {
				return fmt.Errorf("there is no such %s; the show command of these settings lists them", what)
			}
			*items = slices.Delete(*items, at, at+1)
			return nil
		})
	}
}

// RouteState says whether what the chassis sends would reach a receiver.
func (c *Call) RouteState(to netip.AddrPort) string {
	if err := c.obstacle(to); err != nil {
		return err.Error()
	}
	return "in reach"
}

func (c *Call) obstacle(to netip.AddrPort) error {
	s := c.session.sw
	if err := s.chassis.CheckRoute(to.Addr()); err != nil || s.Withholds == nil {
		return err
	}
	return s.Withholds(to)
}

// TestTraps is the Do of a command that sends a test trap.
func TestTraps(c *Call, sw *chassis.Chassis) error {
	var receivers []netip.AddrPort
	for _, receiver := range sw.Config().SNMP.Traps {
		receivers = append(receivers, receiver.Address)
	}
	return sendTest(c, event.TestTrap, receivers)
}

// TestSyslog is the Do of a command that sends a test line.
func TestSyslog(c *Call, sw *chassis.Chassis) error {
	var receivers []netip.AddrPort
	for _, receiver := range sw.Config().Syslog.Receivers {
		receivers = append(receivers, receiver.Address)
	}
	return sendTest(c, event.TestSyslog, receivers)
}

// sendTest logs an event that goes to every receiver, and says what became of it for each.
func sendTest(c *Call, kind event.Kind, receivers []netip.AddrPort) error {
	if len(receivers) == 0 {
		return errors.New("there is no receiver to send it to; add one first")
	}
	c.session.sw.log(event.Info, kind, "a test, sent by "+c.session.user)
	list := c.Table("Receiver", "Result")
	for _, receiver := range receivers {
		result := "sent"
		if err := c.obstacle(receiver); err != nil {
			result = "not sent: " + err.Error()
		}
		list.Row(receiver.String(), result)
	}
	return nil
}
