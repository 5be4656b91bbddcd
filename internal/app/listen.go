package app

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/netip"
	"os"
	"slices"
	"syscall"
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// service is something that listens.
type service struct {
	name string
	// key is what the folder remembers its port under, or "".
	key string
	// defaultPort is the first chassis's; each further one takes the next.
	defaultPort uint16
	// standardPort is the one used with Options.StandardPorts, or 0 for a service of the whole lab.
	standardPort uint16
}

var (
	webService    = service{"the web panel", "web", 8288, 0}
	sshService    = service{"SSH", "ssh", 2222, 22}
	telnetService = service{"telnet", "telnet", 2323, 23}
	snmpService   = service{"SNMP", "snmp", 1161, 161}
	httpsService  = service{"HTTPS", "https", 8443, 443}
)

// network is how the sockets of TCP or UDP are made.
type network[L io.Closer] struct {
	name     string
	listen   func(network, address string) (L, error)
	fromFile func(*os.File) (L, error)
}

var (
	tcp = network[net.Listener]{"tcp", net.Listen, net.FileListener}
	udp = network[net.PacketConn]{"udp", net.ListenPacket, net.FilePacketConn}
)

type socketKey struct {
	service
	nth int
}

// listen opens a service for as long as a run lasts, on the socket that the first run had.
// asked is the address that the user chose for it; either half may be zero.
func listen[L io.Closer](r *run, s service, nth int, asked netip.AddrPort, n network[L]) (listener L, err error) {
	a, key := r.app, socketKey{s, nth}
	if r.rewound {
		listener, err = n.fromFile(a.sockets[key])
	} else {
		listener, err = bind(a, s, nth, asked, n)
	}
	if err != nil {
		return listener, err
	}
	r.closers.add(func() { listener.Close() })
	if !r.rewound {
		a.sockets[key], err = copyOf(listener)
		a.closers.add(func() { a.sockets[key].Close() })
	}
	return listener, err
}

// copyOf returns a descriptor that keeps a socket open after it has been closed, and nil for no socket.
func copyOf(socket io.Closer) (*os.File, error) {
	if socket, is := socket.(interface{ File() (*os.File, error) }); is {
		return socket.File()
	}
	return nil, nil
}

// placesFor returns the address of a service, and the ports to try in turn. Only one that
// the user has chosen has no second choice. remembered says that the folder is to keep the outcome.
func (a *App) placesFor(s service, nth int, asked netip.AddrPort) (address netip.Addr, ports []uint16, remembered bool) {
	address, standard := a.options.Listen, a.options.StandardPorts && s.standardPort != 0
	if standard {
		address = standardAddress(nth)
	}
	address = cmp.Or(asked.Addr(), address)
	switch first := a.options.Ports.of(s); {
	case first != 0:
		return address, []uint16{uint16(min(int(first)+nth, math.MaxUint16))}, true
	case asked.Port() != 0:
		return address, []uint16{asked.Port()}, false
	case standard:
		return address, []uint16{s.standardPort}, false
	}
	ports = slices.DeleteFunc([]uint16{a.lastPorts.before[portKey(s, nth)], s.defaultPort + uint16(nth)},
		func(port uint16) bool { return port == 0 || a.askedPorts[port] })
	return address, append(ports, 0), s.key != ""
}

// standardAddress is that of the nth managed chassis: from 127.0.8.1 on, clear of the addresses that systems use themselves.
func standardAddress(nth int) netip.Addr {
	return netip.AddrFrom4([4]byte{127, 0, byte(8 + nth/250), byte(1 + nth%250)})
}

func bind[L io.Closer](a *App, s service, nth int, asked netip.AddrPort, n network[L]) (listener L, err error) {
	address, ports, remembered := a.placesFor(s, nth, asked)
	for _, port := range ports {
		listener, err = n.listen(n.name, netip.AddrPortFrom(address, port).String())
		if !errors.Is(err, syscall.EADDRINUSE) && !errors.Is(err, os.ErrPermission) {
			break
		}
	}
	switch {
	case errors.Is(err, os.ErrPermission):
		return listener, fmt.Errorf("%s cannot listen: %w; ports below 1024 need root or CAP_NET_BIND_SERVICE", s.name, err)
	case err != nil:
		return listener, fmt.Errorf("%s cannot listen: %w; choose another address or port", s.name, err)
	}
	if remembered {
		a.lastPorts.note(s, nth, portOf(listener))
	}
	return listener, nil
}

func portOf(listener io.Closer) uint16 {
	var bound netip.AddrPort
	switch listener := listener.(type) {
	case net.Listener:
		bound, _ = netip.ParseAddrPort(listener.Addr().String())
	case net.PacketConn:
		bound, _ = netip.ParseAddrPort(listener.LocalAddr().String())
	}
	return bound.Port()
}

// askedPorts are those that the user chose, which no default may take first.
func (o Options) askedPorts() map[uint16]bool {
	addresses := []string{o.Spec.Listen.Web}
	for _, c := range o.Spec.Chassis {
		addresses = append(addresses, c.Listen.SSH, c.Listen.Telnet, c.Listen.SNMP, c.Listen.HTTPS)
	}
	ports := map[uint16]bool{o.Rig.Address.Port(): true, o.Ports.Web: true, o.Ports.SSH: true, o.Ports.Telnet: true, o.Ports.SNMP: true, o.Ports.HTTPS: true}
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
