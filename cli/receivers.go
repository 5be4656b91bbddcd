package cli

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim/event"
)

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
				return fmt.Errorf("there is no such %s; this mode's show command lists them", what)
			}
			*items = slices.Delete(*items, at, at+1)
			return nil
		})
	}
}

func RouteState(sw *chassis.Chassis, to netip.AddrPort) string {
	if err := sw.CheckRoute(to.Addr()); err != nil {
		return err.Error()
	}
	return "in reach"
}

// SendTest logs an event that goes to every receiver, and says what became of it for each.
func SendTest(c *Call, sw *chassis.Chassis, kind event.Kind, receivers []netip.AddrPort) error {
	if len(receivers) == 0 {
		return errors.New("there is no receiver to send it to; add one first")
	}
	c.session.sw.log(event.Info, kind, "a test, sent by "+c.session.user)
	list := c.Table("Receiver", "Result")
	for _, receiver := range receivers {
		result := "sent"
		if err := sw.CheckRoute(receiver.Addr()); err != nil {
			result = "not sent: " + err.Error()
		}
		list.Row(receiver.String(), result)
	}
	return nil
}
