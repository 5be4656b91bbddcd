package app

import (
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/access/https"
	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/access/umad"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
)

// serveSwitches gives each managed chassis SSH, telnet and SNMP, and HTTPS if its firmware has pages.
func (r *run) serveSwitches() error {
	// In the folder and not in a lab's flash, so that neither --fresh nor another lab on the same port alarms a client.
	keys := flash.Folder(r.options.Dir.Path("keys"))
	hostKeys := termserver.NewHostKeys(keys)
	if r.options.Seat.isSet() {
		return r.serveSeatSSH(hostKeys)
	}
	for nth, c := range r.managed {
		if err := r.serveSwitch(c, nth, hostKeys); err != nil {
			return err
		}
	}
	return r.serveHTTPS(keys)
}

func (r *run) serveSwitch(c *chassis.Chassis, nth int, keys *termserver.HostKeys) error {
	asked := r.askedAccess(c)
	ssh, err := r.listenForLogins(sshService, nth, asked.SSH, c)
	if err != nil {
		return err
	}
	telnet, err := r.listenForLogins(telnetService, nth, asked.Telnet, c)
	if err != nil {
		return err
	}
	address, err := askedAddress(asked.SNMP)
	if err != nil {
		return fmt.Errorf("SNMP of %s: %w", c.Name(), err)
	}
	snmp, err := listen(r, snmpService, nth, address, udp)
	if err != nil {
		return err
	}
	r.noteAccess(c, func(access *api.Access) {
		access.SSH, access.Telnet, access.SNMP = reachable(ssh.Addr()), reachable(telnet.Addr()), reachable(snmp.LocalAddr())
	})
	r.afterBoot(func() { r.server.Terminals[c].ServeSSH(ssh, keys) })
	r.afterBoot(func() { r.server.Terminals[c].ServeTelnet(telnet) })
	r.afterBoot(func() { r.agents[c].Serve(snmp) })
	return nil
}

func (r *run) serveHTTPS(keys flash.Folder) error {
	certificate, served := https.StoredCertificate(keys), 0
	for nth, c := range r.managed {
		newPages := firmware.Of(c).Web
		if newPages == nil {
			continue
		}
		where := r.askedAccess(c).HTTPS
		if r.options.StandardPorts && where == "" {
			// Ports count the chassis that have HTTPS, but the address is the one of the chassis's SSH: bmclib takes one for both.
			where = net.JoinHostPort(standardAddress(nth).String(), "0")
		}
		listener, err := r.listenForLogins(httpsService, served, where, c)
		if err != nil {
			return err
		}
		served++
		terminals := r.server.Terminals[c]
		terminals.CLI().Describe(cli.Certificate, certificate.Describe)
		var pages http.Handler
		if err := r.loop.Do(func() { pages = newPages(r.loop, c, terminals.CLI()) }); err != nil {
			return err
		}
		r.noteAccess(c, func(access *api.Access) { access.HTTPS = reachable(listener.Addr()) })
		r.afterBoot(func() { https.Serve(terminals.Admit(listener), certificate, pages) })
	}
	return nil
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

// noteAccess does nothing after a rewind, which keeps all addresses while others may be reading them.
func (r *run) noteAccess(c *chassis.Chassis, note func(*api.Access)) {
	if !r.rewound {
		access := r.app.access[c.Name()]
		note(&access)
		r.app.access[c.Name()] = access
	}
}

// serveHostTools lets `isrsim exec`, and on request ibsim-run, reach the lab's hosts.
func (a *App) serveHostTools() (err error) {
	a.hostTools, err = umad.Serve(a.current.lab, a.current.loop, a.options.Dir)
	if err != nil {
		return err
	}
	a.closers.add(a.hostTools.Close)
	if a.options.Ibsim == "" {
		return nil
	}
	stop, err := a.hostTools.ServeIbsim(a.options.Ibsim)
	if err == nil {
		a.closers.add(stop)
	}
	return err
}

// TakeReaders is that of the server for host programs.
func (a *App) TakeReaders() map[string]bool { return a.hostTools.TakeReaders() }
