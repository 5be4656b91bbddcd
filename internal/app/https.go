package app

import (
	"net"
	"net/http"

	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/access/https"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash"
)

// serveHTTPS gives each chassis whose firmware has pages its listener.
func (r *run) serveHTTPS() error {
	// In the folder, as the SSH host keys are, so that a client which has accepted it goes on doing so.
	certificate := https.StoredCertificate(flash.Folder(r.options.Dir.Path("keys")))
	served := 0
	for nth, c := range r.managedChassis() {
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
		if err := r.loop.Do(func() {
			pages = newPages(r.loop, c, terminals.CLI())
			known := r.access[c.Name()]
			known.HTTPS = reachable(listener.Addr())
			r.access[c.Name()] = known
		}); err != nil {
			return err
		}
		r.afterBoot(func() { https.Serve(terminals.Admit(listener), certificate, pages) })
	}
	return nil
}
