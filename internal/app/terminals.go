package app

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/loop"
	"github.com/isrsim/isrsim/internal/terminal"
)

// maxPTYs is how many consoles get a pty unasked. A system has only a few thousand for all its users.
const maxPTYs = 128

// serveTerminals gives each chassis that has a CLI its serial port, SSH and telnet.
func (r *run) serveTerminals() error {
	lines, err := r.serialLines()
	if err != nil {
		return err
	}
	managed := r.managedChassis()
	servers, access, seen := r.server.Terminals, map[*chassis.Chassis]api.Access{}, map[*chassis.Chassis]bool{}
	// Real devices go first: their library needs a low descriptor.
	withDevice := slices.DeleteFunc(slices.Clone(managed), func(c *chassis.Chassis) bool { return lines[c].Device == "" })
	for _, c := range append(withDevice, managed...) {
		if seen[c] {
			continue
		}
		seen[c] = true
		line, chosen := lines[c]
		if !chosen && len(seen) > len(lines)+maxPTYs {
			continue
		}
		line.Device = cmp.Or(line.Device, terminal.PTY)
		path, freed, err := servers[c].ReopenSerial(line, r.inherited.ptys[c.Name()])
		switch {
		case err == nil:
			r.onClose(func() { <-freed })
			serial := api.Access{Serial: path}
			if line.Device != terminal.PTY {
				serial.SerialLine = fmt.Sprintf("%d %d%c%d", line.Baud, line.DataBits, line.Parity, line.StopBits)
			}
			access[c] = serial
		case chosen && r.until == nil:
			return err
		default:
			log.Printf("%s has no serial port: %v", c.Name(), err)
		}
	}
	// In the folder and not in a lab's flash, so that neither --fresh nor another lab on the same port alarms ssh.
	keys := terminal.NewHostKeys(flash.Folder(r.options.Dir.Path("keys")))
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
			known := access[c]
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

func (r *run) serialLines() (map[*chassis.Chassis]terminal.Line, error) {
	lines := map[*chassis.Chassis]terminal.Line{}
	for _, name := range slices.Sorted(maps.Keys(r.options.Serial)) {
		c, err := loop.Get(r.loop, func() (*chassis.Chassis, error) { return r.lab.Chassis(name) })
		if err != nil {
			return nil, fmt.Errorf("--serial: %w", err)
		}
		if !c.Managed() {
			return nil, fmt.Errorf("--serial: %s is externally managed and has no console", c.Name())
		}
		lines[c] = r.options.Serial[name]
	}
	return lines, nil
}

func (r *run) listenForLogins(s service, nth int, where string, c *chassis.Chassis) (terminal.Listener, error) {
	asked, err := askedAddress(where)
	var guarded bool
	if err == nil {
		guarded, err = loop.Get(r.loop, func() (bool, error) { return r.options.guard(asked.Addr(), c.Config().Access) })
	}
	// A rewind may bring factory passwords back. The listener then stays, and is shut.
	if err != nil && r.until == nil {
		return terminal.Listener{}, fmt.Errorf("%s of %s: %w", s.name, c.Name(), err)
	}
	listener, err := r.listenTCP(s, nth, asked)
	return terminal.Listener{Listener: listener, NeedsOwnPasswords: guarded}, err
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
