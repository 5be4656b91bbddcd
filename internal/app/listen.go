package app

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// service is something that listens.
type service struct {
	name string
	// defaultPort is the first chassis's; each further one takes the next.
	defaultPort uint16
	// standardPort is the one used with Options.StandardPorts, or 0 for a service of the whole lab.
	standardPort uint16
}

var (
	webService    = service{"the web panel", 8288, 0}
	sshService    = service{"SSH", 2222, 22}
	telnetService = service{"telnet", 2323, 23}
	snmpService   = service{"SNMP", 1161, 161}
)

// listenTCP opens a service for the nth chassis that has it, counted from 0.
// asked is the address that the user chose for it; either half may be zero.
func (a *App) listenTCP(s service, nth int, asked netip.AddrPort) (net.Listener, error) {
	return bind(a, s, nth, asked, net.Listen, "tcp")
}

// listenUDP is listenTCP for datagrams.
func (a *App) listenUDP(s service, nth int, asked netip.AddrPort) (net.PacketConn, error) {
	return bind(a, s, nth, asked, net.ListenPacket, "udp")
}

// bind lets a default port that is taken give way to a free one, and one that the user asked for fail.
func bind[L interface{ Close() error }](a *App, s service, nth int, asked netip.AddrPort, listen func(network, address string) (L, error), network string) (L, error) {
	address, port, chosen := a.options.Listen, s.defaultPort+uint16(nth), asked.Port() != 0
	if a.options.StandardPorts && s.standardPort != 0 {
		// From 127.0.8.1 on, clear of the addresses that systems use themselves.
		address, port, chosen = netip.AddrFrom4([4]byte{127, 0, byte(8 + nth/250), byte(1 + nth%250)}), s.standardPort, true
	}
	if asked.Addr().IsValid() {
		address = asked.Addr()
	}
	if asked.Port() != 0 {
		port = asked.Port()
	}
	if !chosen && a.askedPorts[port] {
		port = 0
	}
	listener, err := listen(network, netip.AddrPortFrom(address, port).String())
	if !chosen && errors.Is(err, syscall.EADDRINUSE) {
		listener, err = listen(network, netip.AddrPortFrom(address, 0).String())
	}
	switch {
	case errors.Is(err, os.ErrPermission):
		return listener, fmt.Errorf("%s cannot listen: %w; ports below 1024 need root or CAP_NET_BIND_SERVICE", s.name, err)
	case err != nil:
		return listener, fmt.Errorf("%s cannot listen: %w; choose another address or port", s.name, err)
	}
	a.onClose(func() { listener.Close() })
	return listener, nil
}

// askedPorts are those that the user chose, which no default may take first.
func (o Options) askedPorts() map[uint16]bool {
	addresses := []string{o.Spec.Listen.Web}
	for _, c := range o.Spec.Chassis {
		addresses = append(addresses, c.Listen.SSH, c.Listen.Telnet, c.Listen.SNMP)
	}
	ports := map[uint16]bool{o.Rig.Address.Port(): true}
	for _, address := range addresses {
		asked, _ := askedAddress(address) // its own listener reports one that is wrong
		ports[asked.Port()] = true
	}
	return ports
}

// reachable returns an address at which this machine can reach a listener, which may be bound to all of them.
func reachable(bound net.Addr) string {
	address, err := netip.ParseAddrPort(bound.String())
	if err == nil && address.Addr().IsUnspecified() {
		return netip.AddrPortFrom(loopback, address.Port()).String()
	}
	return bound.String()
}

// askedAddress reads host:port or :port. What is left out stays zero.
func askedAddress(text string) (netip.AddrPort, error) {
	if text == "" {
		return netip.AddrPort{}, nil
	}
	host, port, _ := net.SplitHostPort(text)
	if host == "localhost" {
		host = loopback.String()
	}
	asked, err := netip.ParseAddrPort(net.JoinHostPort(cmp.Or(host, loopback.String()), port))
	if err != nil {
		return asked, fmt.Errorf("%.60q is not an address such as 127.0.0.1:2222 or :2222", text)
	}
	if host == "" {
		return netip.AddrPortFrom(netip.Addr{}, asked.Port()), nil
	}
	return asked, nil
}
