package app

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/netip"
	"strings"

	"github.com/isrsim/isrsim/internal/access/rig"
	"github.com/isrsim/isrsim/internal/access/termserver"
)

var rigService = service{name: "the rig link"}

// RigLine is where the rig is: on a serial device, or connecting to an address. The zero value is no rig.
type RigLine struct {
	Device  termserver.Line
	Address netip.AddrPort
}

// ParseRigLine reads DEVICE[,BAUD[,FRAMING]] or [IP]:PORT.
func ParseRigLine(text string) (line RigLine, err error) {
	if strings.Contains(text, "/") {
		line.Device, err = termserver.ParseLine(text)
		if err == nil && !line.Device.IsDevice() {
			err = errors.New("give a device such as /dev/ttyACM0,115200 or an address such as 127.0.0.1:7288")
		}
		return line, err
	}
	host, port, hasHost := strings.Cut(text, ":")
	switch {
	case !hasHost:
		text = loopback.String() + ":" + host
	case host == "" || host == "localhost":
		text = loopback.String() + ":" + port
	}
	line.Address, err = netip.ParseAddrPort(text)
	if err != nil {
		return line, errors.New("give a device such as /dev/ttyACM0,115200 or an address such as 127.0.0.1:7288")
	}
	return line, nil
}

// serveRig comes after the boot, so that a rig never acts on a lab that is hurrying through it.
func (r *run) serveRig() error {
	where, link := r.options.Rig, r.rig
	for _, source := range r.options.Sensors {
		if err := link.Follow(r.ctx, source); err != nil && r.until != nil {
			log.Printf("after the rewind: %v", err)
		} else if err != nil {
			return err
		}
	}
	switch {
	case where.Address.IsValid():
		listener, err := r.listenTCP(rigService, 0, where.Address)
		if err != nil {
			return err
		}
		go link.Accept(r.ctx, listener, r.tellOfEquipment("rig", reachable(listener.Addr())))
		return r.loop.Do(func() { r.server.Rig = reachable(listener.Addr()) })
	case where.Device.Device != "":
		device, err := termserver.OpenDevice(where.Device)
		if err != nil {
			return fmt.Errorf("the rig link: %w", err)
		}
		go termserver.Attend(r.ctx, where.Device, device, func(device io.ReadWriteCloser) { link.Serve(r.ctx, device) },
			r.tellOfEquipment("rig", where.Device.Device))
		return r.loop.Do(func() { r.server.Rig = where.Device.Device })
	}
	return nil
}

// tellOfEquipment returns what a line calls when its far end is lost, and when it is there.
func (r *run) tellOfEquipment(name, place string) func(present bool) {
	return func(present bool) {
		select {
		case <-r.booted: // no input comes during the start
			if r.ctx.Err() == nil {
				r.rig.Tell(rig.Equipment{Name: name, Place: place}, present)
			}
		case <-r.ctx.Done():
		}
	}
}
