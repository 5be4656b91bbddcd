package app

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// listenForLogins opens a service for the nth chassis that has it, counted from 0.
func (r *run) listenForLogins(s service, nth int, where string, c *chassis.Chassis) (termserver.Listener, error) {
	asked, guarded, err := r.checkLogins(s, where, c)
	// A rewind may bring factory passwords back. The listener then stays, and is shut.
	if err != nil && !r.rewound {
		return termserver.Listener{}, err
	}
	listener, err := listen(r, s, nth, asked, tcp)
	return termserver.Listener{Listener: listener, NeedsOwnPasswords: guarded}, err
}

// checkLogins reads where a way in is asked for, and guards it.
func (r *run) checkLogins(s service, where string, c *chassis.Chassis) (asked netip.AddrPort, guarded bool, err error) {
	asked, err = askedAddress(where)
	if err == nil {
		guarded, err = loop.Get(r.loop, func() (bool, error) { return r.options.guard(asked.Addr(), c.Config().Access) })
	}
	if err != nil {
		err = fmt.Errorf("%s of %s: %w", s.name, c.Name(), err)
	}
	return asked, guarded, err
}

// guard reports whether a listener needs passwords other than the factory's, and refuses it if the switch lacks them.
func (o Options) guard(asked netip.Addr, access chassis.Access) (bool, error) {
	address := cmp.Or(asked, o.Listen)
	if address.IsLoopback() || o.AllowFactoryPasswords {
		return false, nil
	}
	var unchanged []string
	for _, account := range access.Accounts {
		if account.HasFactoryPassword() {
			unchanged = append(unchanged, account.Name)
		}
	}
	if len(unchanged) > 0 {
		return true, fmt.Errorf("not listening on %s while these accounts have their public factory passwords: %s; "+
			"change them first in a lab on loopback (`password update USER`), or give --allow-factory-passwords", address, strings.Join(unchanged, ", "))
	}
	return true, nil
}
