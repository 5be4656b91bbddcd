package app

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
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
	withDevice := slices.DeleteFunc(slices.Clone(managed), func(c *chassis.Chassis) bool { return !lines[c].IsDevice() })
	for _, c := range append(withDevice, managed...) {
		if seen[c] {
			continue
		}
		seen[c] = true
		line, chosen := lines[c]
		if !chosen && len(seen) > len(lines)+maxPTYs {
			continue
		}
		line.Device = cmp.Or(line.Device, termserver.PTY)
		serial, err := r.openConsole(c, line, slices.Index(managed, c))
		switch {
		case err == nil:
			access[c] = serial
		case chosen && r.until == nil:
			return err
		default:
			log.Printf("%s has no serial port: %v", c.Name(), err)
		}
	}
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

var consolePortService = service{name: "the console's port"}

// openConsole puts the console of the nth managed chassis on its line, and says where that is.
func (r *run) openConsole(c *chassis.Chassis, line termserver.Line, nth int) (api.Access, error) {
	server := r.server.Terminals[c]
	if line.Address != "" {
		listener, err := r.listenForLogins(consolePortService, nth, line.Address, c)
		if err != nil {
			return api.Access{}, err
		}
		r.afterBoot(func() { server.ServePort(listener, line) })
		return api.Access{Serial: reachable(listener.Addr()), SerialProtocol: line.Device, SerialLine: line.Settings()}, nil
	}
	server.OnDevice = r.tellOfEquipment(c.Name()+"/console", line.Device)
	path, freed, err := server.ReopenSerial(line, r.inherited.ptys[c.Name()])
	if err != nil {
		return api.Access{}, err
	}
	r.onClose(func() { <-freed })
	switch {
	case line.IsDevice():
		return api.Access{Serial: path, SerialLine: line.Settings()}, nil
	case line.Link == "":
		return api.Access{Serial: path}, nil
	}
	link, err := filepath.Abs(line.Link)
	if err != nil {
		return api.Access{}, err
	}
	remove, err := termserver.LinkPTY(link, path)
	if err != nil {
		return api.Access{}, fmt.Errorf("the console of %s: %w", c.Name(), err)
	}
	if r.until == nil {
		r.app.closers.add(remove) // the pty outlasts a rewind, and so does its name
	}
	return api.Access{Serial: link}, nil
}

func (r *run) serialLines() (map[*chassis.Chassis]termserver.Line, error) {
	lines := map[*chassis.Chassis]termserver.Line{}
	for _, name := range slices.Sorted(maps.Keys(r.options.Serial)) {
		c, err := loop.Get(r.loop, func() (*chassis.Chassis, error) { return r.lab.Chassis(name) })
		if err != nil {
			return nil, fmt.Errorf("--serial: %w", err)
		}
		if !c.Managed() {
			return nil, fmt.Errorf("--serial: %s is externally managed and has no console", c.Name())
		}
		for other, line := range lines {
			if line.Link != "" && line.Link == r.options.Serial[name].Link {
				return nil, fmt.Errorf("--serial: %s and %s cannot both have the link %s", other.Name(), c.Name(), line.Link)
			}
		}
		lines[c] = r.options.Serial[name]
	}
	return lines, nil
}

func (r *run) listenForLogins(s service, nth int, where string, c *chassis.Chassis) (termserver.Listener, error) {
	asked, err := askedAddress(where)
	var guarded bool
	if err == nil {
		guarded, err = loop.Get(r.loop, func() (bool, error) { return r.options.guard(asked.Addr(), c.Config().Access) })
	}
	// A rewind may bring factory passwords back. The listener then stays, and is shut.
	if err != nil && r.until == nil {
		return termserver.Listener{}, fmt.Errorf("%s of %s: %w", s.name, c.Name(), err)
	}
	listener, err := r.listenTCP(s, nth, asked)
	return termserver.Listener{Listener: listener, NeedsOwnPasswords: guarded}, err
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
