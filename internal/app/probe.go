package app

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"syscall"
)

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
