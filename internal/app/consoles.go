package app

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"path/filepath"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// maxPTYs is how many consoles get a pty unasked. A system has only a few thousand for all its users.
const maxPTYs = 128

var consolePortService = service{name: "the console's port"}

// openConsoles puts each console on its line. That is done once: a line stays open while rewinds change the switch behind it.
func (r *run) openConsoles() error {
	if r.options.Seat.isSet() {
		return nil // its user has no way to a pty
	}
	lines, err := r.serialLines()
	if err != nil {
		return err
	}
	managed, seen := r.managed, map[*chassis.Chassis]bool{}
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
			r.app.access[c.Name()] = serial
		case !chosen:
			log.Printf("%s has no serial port: %v", c.Name(), err)
		case r.app.recalled.serial:
			r.app.say("%s is without its --serial of last time: %v", c.Name(), err)
		default:
			return err
		}
	}
	return nil
}

// openConsole puts the console of the nth managed chassis on its line, and says where that is.
func (r *run) openConsole(c *chassis.Chassis, line termserver.Line, nth int) (api.Access, error) {
	a, server := r.app, r.server.Terminals[c]
	line.OwnBaud = firmware.Of(c).CLI.Baud
	if line.Address != "" {
		asked, guarded, err := r.checkLogins(consolePortService, line.Address, c)
		if err != nil {
			return api.Access{}, err
		}
		listener, err := bind(a, consolePortService, nth, asked, tcp)
		if err != nil {
			return api.Access{}, err
		}
		a.closers.add(func() { listener.Close() })
		r.afterBoot(func() {
			server.ServePort(a.ctx, termserver.Listener{Listener: listener, NeedsOwnPasswords: guarded}, line)
		})
		return api.Access{Serial: reachable(listener.Addr()), SerialProtocol: line.Device, SerialLine: line.Settings()}, nil
	}
	path, freed, err := server.OpenSerial(a.ctx, line, a.tellOfEquipment(c.Name()+"/console", line.Device))
	if err != nil {
		return api.Access{}, err
	}
	a.closers.add(func() { <-freed })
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
	a.closers.add(remove)
	return api.Access{Serial: link}, nil
}

func (r *run) serialLines() (map[*chassis.Chassis]termserver.Line, error) {
	lines := map[*chassis.Chassis]termserver.Line{}
	for _, name := range slices.Sorted(maps.Keys(r.options.Serial)) {
		c, err := loop.Get(r.loop, func() (*chassis.Chassis, error) { return r.lab.Chassis(name) })
		if err == nil && !c.Managed() {
			err = fmt.Errorf("%s is externally managed and has no console", c.Name())
		}
		if err != nil && r.app.recalled.serial {
			continue // the folder's recording has been replaced by that of another lab
		}
		if err != nil {
			return nil, fmt.Errorf("--serial: %w", err)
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
