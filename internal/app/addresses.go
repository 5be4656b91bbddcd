package app

import (
	"net"
	"regexp"
	"slices"
	"strings"
)

var notInVariable = regexp.MustCompile(`\W`)

// writeAddresses leaves the lab's addresses where `exec` and scripts find them without a request.
func (a *App) writeAddresses() error {
	r, variables := a.current, map[string]string{}
	if api, _, found := strings.Cut(a.web, "/?"); found {
		variables["ISRSIM_API"] = api
	}
	err := r.loop.Do(func() {
		// Backwards, so that the names without a chassis end up as the first one's.
		for _, c := range slices.Backward(r.managedChassis()) {
			access, own := r.access[c.Name()], strings.ToUpper(notInVariable.ReplaceAllString(c.Name(), "_"))
			for service, address := range map[string]string{"SSH": access.SSH, "TELNET": access.Telnet, "SNMP": access.SNMP, "HTTPS": access.HTTPS} {
				host, port, err := net.SplitHostPort(address)
				if err != nil {
					continue
				}
				for _, name := range []string{"ISRSIM_" + service, "ISRSIM_" + own + "_" + service} {
					variables[name], variables[name+"_HOST"], variables[name+"_PORT"] = address, host, port
				}
			}
		}
	})
	if err != nil {
		return err
	}
	return a.options.Dir.SetAddresses(variables)
}
