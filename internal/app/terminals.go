package app

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// serveTerminals gives each chassis that has a CLI its serial port, SSH and telnet.
func (r *run) serveTerminals() error {
	if !r.rewound {
		if err := r.openConsoles(); err != nil {
			return err
		}
	}
	managed, servers := r.managedChassis(), r.server.Terminals
	// In the folder and not in a lab's flash, so that neither --fresh nor another lab on the same port alarms ssh.
	keys := termserver.NewHostKeys(flash.Folder(r.options.Dir.Path("keys")))
	if r.options.Seat.isSet() {
		return r.serveSeatSSH(keys)
	}
	for nth, c := range managed {
		asked := r.askedAccess(c)
		ssh, err := r.listenForLogins(sshService, nth, asked.SSH, c)
		if err != nil {
			return err
		}
		telnet, err := r.listenForLogins(telnetService, nth, asked.Telnet, c)
		if err != nil {
			return err
		}
		if err := r.loop.Do(func() {
			known := r.app.consoles[c.Name()]
			known.SSH, known.Telnet = reachable(ssh.Addr()), reachable(telnet.Addr())
			r.access[c.Name()] = known
		}); err != nil {
			return err
		}
		r.afterBoot(func() { servers[c].ServeSSH(ssh, keys) })
		r.afterBoot(func() { servers[c].ServeTelnet(telnet) })
	}
	return nil
}

func (r *run) listenForLogins(s service, nth int, where string, c *chassis.Chassis) (termserver.Listener, error) {
	asked, guarded, err := r.checkLogins(s, where, c)
	// A rewind may bring factory passwords back. The listener then stays, and is shut.
	if err != nil && !r.rewound {
		return termserver.Listener{}, err
	}
	listener, err := r.listenTCP(s, nth, asked)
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

// askedAccess returns where the lab's spec wants a chassis to listen.
func (r *run) askedAccess(c *chassis.Chassis) lab.AccessSpec {
	for _, spec := range r.options.Spec.Chassis {
		if strings.EqualFold(spec.Name, c.Name()) {
			return spec.Listen
		}
	}
	return lab.AccessSpec{}
}
