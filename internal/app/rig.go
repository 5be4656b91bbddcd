package app

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"

	"github.com/isrsim/isrsim/internal/rig"
	"github.com/isrsim/isrsim/internal/terminal"
)

var rigService = service{name: "the rig link"}

// RigLine is where the rig is: on a serial device, or connecting to an address. The zero value is no rig.
type RigLine struct {
	Device  terminal.Line
	Address netip.AddrPort
}

// ParseRigLine reads DEVICE[,BAUD[,FRAMING]] or [IP]:PORT.
func ParseRigLine(text string) (line RigLine, err error) {
	if strings.Contains(text, "/") {
		line.Device, err = terminal.ParseLine(text)
		return line, err
	}
	host, port, hasHost := strings.Cut(text, ":")
	switch {
	case !hasHost:
		text = loopback.String() + ":" + host
	case host == "" || host == "localhost":
		text = loopback.String() + ":" + port
	}
	if line.Address, err = netip.ParseAddrPort(text); err != nil {
		return line, errors.New("give a device such as /dev/ttyACM0,115200 or an address such as 127.0.0.1:7288")
	}
	return line, nil
}

// serveRig comes after the boot, so that a rig never acts on a lab that is hurrying through it.
func (a *App) serveRig() error {
	where := a.options.Rig
	if where == (RigLine{}) && len(a.options.Sensors) == 0 {
		return nil
	}
	link := rig.Open(a.ctx, a.lab, a.loop)
	for _, source := range a.options.Sensors {
		if err := link.Follow(a.ctx, source); err != nil {
			return err
		}
	}
	switch {
	case where.Address.IsValid():
		listener, err := a.listenTCP(rigService, 0, where.Address)
		if err != nil {
			return err
		}
		go link.Accept(a.ctx, listener)
		return a.loop.Do(func() { a.server.Rig = reachable(listener.Addr()) })
	case where.Device.Device != "":
		device, err := terminal.OpenDevice(where.Device)
		if err != nil {
			return fmt.Errorf("the rig link: %w", err)
		}
		go terminal.Attend(a.ctx, where.Device, device, func(device io.ReadWriteCloser) { link.Serve(a.ctx, device) })
		return a.loop.Do(func() { a.server.Rig = where.Device.Device })
	}
	return nil
}
