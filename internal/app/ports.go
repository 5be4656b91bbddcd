package app

import (
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/netip"
	"strconv"
	"syscall"

	"github.com/isrsim/isrsim/internal/flash"
)

// Ports are those that flags ask for, or 0. Each chassis after the first takes the next port.
type Ports struct{ Web, SSH, Telnet, SNMP, HTTPS uint16 }

func (p Ports) of(s service) uint16 {
	return map[service]uint16{webService: p.Web, sshService: p.SSH, telnetService: p.Telnet, snmpService: p.SNMP, httpsService: p.HTTPS}[s]
}

// lastPorts are the ports that the folder's labs last had, where those were not the defaults,
// so that open pages, scripts and known_hosts find the next lab in the same place.
type lastPorts struct {
	file        flash.File
	before, now map[string]uint16
}

func portKey(s service, nth int) string { return s.key + strconv.Itoa(nth+1) }

func (a *App) recallPorts() {
	var err error
	last := &a.lastPorts
	last.file = flash.File{Store: flash.Folder(a.options.Dir), Name: "ports.json", Format: flash.Format{Name: "isrsim-ports", Version: 1}}
	last.before, err = flash.Load(&last.file, map[string]uint16{})
	if err != nil {
		log.Print(err)
	}
	last.now = maps.Clone(last.before)
}

func (l *lastPorts) note(s service, nth int, port uint16) {
	if port == s.defaultPort+uint16(nth) {
		delete(l.now, portKey(s, nth))
	} else if l.now != nil {
		l.now[portKey(s, nth)] = port
	}
}

func (a *App) rememberPorts() {
	if last := &a.lastPorts; !maps.Equal(last.before, last.now) {
		if err := flash.Save(&last.file, last.now); err != nil {
			log.Printf("the next start may get other ports: %v", err)
		}
	}
}

// TakenPorts names the default ports that a lab started now would have to give up. It fails if a lab could not listen at all.
func TakenPorts() (taken []string, err error) {
	for _, s := range []service{sshService, telnetService, snmpService, webService} {
		var listener io.Closer
		if address := netip.AddrPortFrom(loopback, s.defaultPort).String(); s == snmpService {
			listener, err = net.ListenPacket("udp", address)
		} else {
			listener, err = net.Listen("tcp", address)
		}
		switch {
		case errors.Is(err, syscall.EADDRINUSE):
			taken = append(taken, fmt.Sprintf("%d (%s)", s.defaultPort, s.name))
		case err != nil:
			return nil, err
		default:
			listener.Close()
		}
	}
	return taken, nil
}
