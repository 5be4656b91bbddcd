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
	return Parsed(name, help, "an IPv4 address such as 192.168.1.10", func(word string) (netip.Addr, bool) {
		address, err := netip.ParseAddr(word)
		return address, err == nil && address.Is4()
	})
}

// MaskParam is the length of a netmask.
var MaskParam = Parsed("mask", "A netmask such as 255.255.255.0, or its length", "a netmask such as 255.255.255.0", func(word string) (int, bool) {
	if length, err := strconv.ParseUint(strings.TrimPrefix(word, "/"), 10, 5); err == nil {
		return int(length), true
	}
	mask, _ := netip.ParseAddr(word)
	length, bits := net.IPMask(mask.AsSlice()).Size()
	return length, bits == 32
})

// ReceiverParam is a real address to which traps or log lines go.
func ReceiverParam(usualPort uint16) *Param[netip.AddrPort] {
	help := fmt.Sprintf("A real IPv4 address, with :PORT unless that is %d", usualPort)
	return Parsed("receiver", help, "an address such as 127.0.0.1 or 127.0.0.1:1162", func(word string) (netip.AddrPort, bool) {
		if !strings.Contains(word, ":") {
			word = fmt.Sprint(word, ":", usualPort)
		}
		address, err := netip.ParseAddrPort(word)
		return address, err == nil
	})
}

// Deleting returns the Do of a command that takes one item out of a list in the settings.
func Deleting[T any](what string, list func(*chassis.Config) *[]T, chosen func(*Call, T) bool) Action {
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

// TestTraps returns the Do of a command that sends a test trap. disabled is its refusal while the agent is off.
func TestTraps(disabled string) Action {
	return func(c *Call, sw *chassis.Chassis) error {
		if !sw.Config().SNMP.Enabled {
			return errors.New(disabled)
		}
		return sendTest(c, event.TestTrap, Each(sw.Config().SNMP.Traps, func(r chassis.TrapReceiver) netip.AddrPort { return r.Address }))
	}
}

// TestSyslog is the Do of a command that sends a test line.
func TestSyslog(c *Call, sw *chassis.Chassis) error {
	return sendTest(c, event.TestSyslog, Each(sw.Config().Syslog.Receivers, func(r chassis.SyslogReceiver) netip.AddrPort { return r.Address }))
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
