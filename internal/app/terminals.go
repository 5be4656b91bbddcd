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

// mostPTYs is how many consoles get a pty unasked. A system has only a few thousand for all its users.
const mostPTYs = 128

// serveTerminals gives each chassis that has a CLI its serial port, SSH and telnet.
func (a *App) serveTerminals() error {
	lines, err := a.serialLines()
	if err != nil {
		return err
	}
	managed := a.managedChassis()
	servers, access := map[*chassis.Chassis]*terminal.Server{}, map[*chassis.Chassis]api.Access{}
	a.server.Terminals = servers
	// Real devices go first: their library needs a low descriptor.
	withDevice := slices.DeleteFunc(slices.Clone(managed), func(c *chassis.Chassis) bool { return lines[c].Device == "" })
	for _, c := range append(withDevice, managed...) {
		if servers[c] != nil {
			continue
		}
		if servers[c], err = terminal.New(a.ctx, a.loop, c); err != nil {
			return err
		}
		line, chosen := lines[c]
		if !chosen && len(servers) > len(lines)+mostPTYs {
			continue
		}
		line.Device = cmp.Or(line.Device, terminal.PTY)
		path, freed, err := servers[c].OpenSerial(line)
		switch {
		case err == nil:
			a.onClose(func() { <-freed })
			serial := api.Access{Serial: path}
			if line.Device != terminal.PTY {
				serial.SerialLine = fmt.Sprintf("%d %d%c%d", line.Baud, line.DataBits, line.Parity, line.StopBits)
			}
			access[c] = serial
		case chosen:
			return err
		default:
			log.Printf("%s has no serial port: %v", c.Name(), err)
		}
	}
	// In the folder and not in a lab's flash, so that neither --fresh nor another lab on the same port alarms ssh.
	keys := terminal.NewHostKeys(flash.Folder(a.options.Dir.Path("keys")))
	for nth, c := range managed {
		asked := a.askedAccess(c)
		ssh, err := a.listenForLogins(sshService, nth, asked.SSH, c)
		if err != nil {
			return err
		}
		telnet, err := a.listenForLogins(telnetService, nth, asked.Telnet, c)
		if err != nil {
			return err
		}
		if err := a.loop.Do(func() {
			known := access[c]
			known.SSH, known.Telnet = reachable(ssh.Addr()), reachable(telnet.Addr())
			a.access[c.Name()] = known
		}); err != nil {
			return err
		}
		a.afterBoot(func() { servers[c].ServeSSH(ssh, keys) })
		a.afterBoot(func() { servers[c].ServeTelnet(telnet) })
	}
	return nil
}

func (a *App) serialLines() (map[*chassis.Chassis]terminal.Line, error) {
	lines := map[*chassis.Chassis]terminal.Line{}
	for _, name := range slices.Sorted(maps.Keys(a.options.Serial)) {
		c, err := loop.Get(a.loop, func() (*chassis.Chassis, error) { return a.lab.Chassis(name) })
		if err != nil {
			return nil, fmt.Errorf("--serial: %w", err)
		}
		if !c.Managed() {
			return nil, fmt.Errorf("--serial: %s is externally managed and has no console", c.Name())
		}
		lines[c] = a.options.Serial[name]
	}
	return lines, nil
}

func (a *App) listenForLogins(s service, nth int, where string, c *chassis.Chassis) (terminal.Listener, error) {
	asked, err := askedAddress(where)
	var guarded bool
	if err == nil {
		guarded, err = loop.Get(a.loop, func() (bool, error) { return a.options.guard(asked.Addr(), c.Config().Access) })
	}
	if err != nil {
		return terminal.Listener{}, fmt.Errorf("%s of %s: %w", s.name, c.Name(), err)
	}
	listener, err := a.listenTCP(s, nth, asked)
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
func (a *App) askedAccess(c *chassis.Chassis) lab.AccessSpec {
	for _, spec := range a.options.Spec.Chassis {
		if strings.EqualFold(spec.Name, c.Name()) {
			return spec.Listen
		}
	}
	return lab.AccessSpec{}
}
