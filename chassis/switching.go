package chassis

import (
	"fmt"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// shutdownTime is how long a blade's operating system takes to stop (assumed).
const shutdownTime = 10 * time.Second

// PowerRequest is something that can be asked of a blade's or a module's power.
type PowerRequest string

// The requests. ShutDown and Reboot let a blade's operating system stop first. A module has none, and stops at once.
const (
	SwitchOn    PowerRequest = "on"
	ShutDown    PowerRequest = "shut-down"
	ForceOff    PowerRequest = "force-off"
	Reboot      PowerRequest = "reboot"
	ForceReboot PowerRequest = "force-reboot"
)

// Switch carries out a request. A blade that is denied power stays off, with the
// reason in Denial, and starts by itself once that reason is gone.
func (s *Slot) Switch(request PowerRequest) error {
	if err := s.checkInService(); err != nil {
		return err
	}
	graceful := s.spec.Kind == hwprofiles.Server && s.part.Working()
	switch {
	case request == SwitchOn:
		return s.SetEnabled(true)
	case graceful && (request == ShutDown || request == Reboot):
		s.beginShutdown(request == Reboot)
		return nil
	case request == ShutDown || request == ForceOff:
		return s.SetEnabled(false)
	case request == Reboot || request == ForceReboot:
		return s.Reset()
	}
	return fmt.Errorf("%s cannot be asked to %.40q", s.Name(), request)
}

// PoweredOn reports whether the slot's part has its main power.
func (s *Slot) PoweredOn() bool { return s.part != nil && s.part.Powered() }

// ShuttingDown reports that the blade's operating system is stopping.
func (s *Slot) ShuttingDown() bool { return s.shutdown != nil && s.shutdown.Pending() }

// beginShutdown lets a later request say what follows, without starting the wait again. A blade that has crashed needs force.
func (s *Slot) beginShutdown(reboot bool) {
	if s.part.Chips[0].Hung() {
		s.chassis.Record(event.Warning, event.Power, s.Name(), "asked to shut down, and does not respond")
		return
	}
	s.rebooting = reboot
	if !s.ShuttingDown() {
		s.shutdown.Start(sim.Work, shutdownTime)
		s.chassis.Record(event.Info, event.Power, s.Name(), "shutting down")
	}
}

// finishShutdown cannot be refused, because a blade that loses its power stops the timer.
func (s *Slot) finishShutdown() {
	if s.rebooting {
		_ = s.Reset()
	} else {
		_ = s.SetEnabled(false)
	}
}

// chooseBootDevice comes at the end of a blade's self test, so that a choice made during it still counts.
// The host is the same from either device, so only the log tells them apart.
func (s *Slot) chooseBootDevice(from boards.State) {
	if s.spec.Kind != hwprofiles.Server || from != boards.Starting || !s.part.Working() {
		return
	}
	if s.part.Boot.Choose() == boards.BootNetwork {
		s.chassis.Record(event.Info, event.Boot, s.Name(), "booting from the network (PXE)")
	}
}

// pressPower is a short press of a blade's power button. On one that waits for power, it asks again.
func (s *Slot) pressPower() error {
	if s.PoweredOn() {
		return s.Switch(ShutDown)
	}
	return s.Switch(SwitchOn)
}
