package app

import (
	"cmp"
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
	Device  termserver.Line `json:"device,omitzero"`
	Address netip.AddrPort  `json:"address,omitzero"`
}

// ParseRigLine reads DEVICE[,BAUD[,FRAMING]] or [IP]:PORT.
func ParseRigLine(text string) (line RigLine, err error) {
	neither := errors.New("give a device such as /dev/ttyACM0,115200 or an address such as 127.0.0.1:7288")
	if strings.Contains(text, "/") {
		line.Device, err = termserver.ParseLine(text)
		if err == nil && !line.Device.IsDevice() {
			err = neither
		}
		return line, err
	}
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	asked, err := askedAddress(text)
	if err != nil {
		return line, neither
	}
	return RigLine{Address: netip.AddrPortFrom(cmp.Or(asked.Addr(), loopback), asked.Port())}, nil
}

// serveRig comes after the boot, so that a rig never acts on a lab that is hurrying through it.
func (r *run) serveRig() error {
	a := r.app
	for _, source := range r.options.Sensors {
		switch err := r.rig.Follow(r.ctx, source); {
		case err == nil:
		case r.rewound:
			log.Printf("after the rewind: %v", err)
		case a.recalled.sensors:
			a.say("the lab is without a --sensor of last time: %v", err)
		default:
			return err
		}
	}
	if !r.rewound {
		switch err := r.openRig(); {
		case err != nil && a.recalled.rig:
			a.say("the lab is without its --rig of last time: %v", err)
		case err != nil:
			return err
		}
	}
	return r.loop.Do(func() { r.server.Rig = a.rig })
}

// openRig is done once: a rig stays connected while rewinds change the lab behind its link.
func (r *run) openRig() error {
	a, where, link := r.app, r.options.Rig, r.rig
	switch {
	case where.Address.IsValid():
		listener, err := bind(a, rigService, 0, where.Address, tcp)
		if err != nil {
			return err
		}
		a.closers.add(func() { listener.Close() })
		a.rig = reachable(listener.Addr())
		go link.Accept(a.ctx, listener, a.tellOfEquipment("rig", a.rig))
	case where.Device.Device != "":
		device, err := termserver.OpenDevice(where.Device)
		if err != nil {
			return fmt.Errorf("the rig link: %w", err)
		}
		a.rig = where.Device.Device
		go termserver.Attend(a.ctx, where.Device, device, func(device io.ReadWriteCloser) { a.running().rig.Serve(a.ctx, device) },
			a.tellOfEquipment("rig", a.rig))
	}
	return nil
}

// tellOfEquipment returns what a line calls when its far end is lost, and when it is there.
func (a *App) tellOfEquipment(name, place string) func(present bool) {
	return func(present bool) {
		r := a.running()
		select {
		case <-r.booted: // no input comes during the start
			if r.ctx.Err() == nil {
				r.rig.Tell(rig.Equipment{Name: name, Place: place}, present)
			}
		case <-r.ctx.Done():
		}
	}
}
