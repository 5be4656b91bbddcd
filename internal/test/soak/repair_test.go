package soak

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/sma"
)

// maxRecovery lets a board cool down from the hottest room.
const maxRecovery = time.Hour

// soundState is how the lab was built.
type soundState struct {
	slots   []*chassis.Slot
	models  []string
	empty   []*chassis.Slot
	cables  [][2]lab.Socket
	ambient float64
}

func noteSoundState(l *lab.Lab) soundState {
	sound := soundState{ambient: l.Ambient()}
	for _, c := range l.AllChassis() {
		for _, slot := range c.Slots() {
			if slot.Part() == nil {
				sound.empty = append(sound.empty, slot)
				continue
			}
			sound.slots, sound.models = append(sound.slots, slot), append(sound.models, slot.Part().Model.Model)
		}
	}
	for _, cable := range l.Cables() {
		sound.cables = append(sound.cables, cable.Ends)
	}
	return sound
}

func failure(_ string, err error) error { return err }

// repair undoes all damage as an operator would, and restarts no more than it
// must: it is the lab that has to find its way back. It clears faults, restores parts, cables and settings,
// enables ports, and restarts chips that have an M_Key. After outside Sets it also has the SM write every table
// anew, and restarts an SM that was ordered to stop or that runs on a host.
func (r *round) repair() {
	r.tell("repair")
	mend := func(step string) { r.inWorld(func() error { return r.mend(input.Test, repairStep{step, r.meddled}) }) }
	mend("parts")
	// Updates and resets that are under way have to end first.
	r.inWorld(r.settle)
	mend("settings")
	r.inWorld(r.settle)
	mend("chips")
	r.meddled = false
	r.inWorld(r.awaitHealth)
	r.counts.count("repaired", true)
}

type repairStep struct {
	Step    string
	Meddled bool
}

func (r *round) takeRepairStep(step repairStep, _ *input.Note) error {
	r.meddled = step.Meddled
	switch step.Step {
	case "parts":
		r.lab.ClearFaults()
		r.lab.StopFlows()
		return errors.Join(failure(r.lab.SetAmbient(r.sound.ambient)), r.refit(), r.recable())
	case "settings":
		// A blade that was shutting down is off by now.
		return errors.Join(r.refit(), r.restoreSettings(), r.emptySlots())
	default:
		return r.restoreChips()
	}
}

func (r *round) settle() error {
	if !r.lab.Clock.Settle(maxRecovery) {
		return errors.New("the lab does not settle")
	}
	return nil
}

func (r *round) refit() (err error) {
	for _, c := range r.lab.AllChassis() {
		c.SetMains(true)
	}
	for index, slot := range r.sound.slots {
		how, part := lab.Insertion{}, slot.Part()
		if part == nil || part.Model.Model != r.sound.models[index] || part.Mezzanine != 0 {
			how.Model = r.sound.models[index]
		}
		if part != nil && (how.Model != "" || part.Latched()) {
			err = errors.Join(err, failure(r.lab.Pull(slot.Name())))
		}
		if slot.Connected() == nil {
			err = errors.Join(err, failure(r.lab.Insert(slot.Name(), how)))
		}
		if slot.Condition() == chassis.Unpowered {
			_ = slot.SetCorded(true) // it may be in already
		}
		if !slot.Enabled() {
			err = errors.Join(err, slot.SetEnabled(true))
		}
	}
	for _, host := range r.lab.Hosts() {
		if !host.Powered() {
			host.SetPower(true)
		}
	}
	return err
}

func (r *round) emptySlots() (err error) {
	for _, slot := range r.sound.empty {
		if slot.Part() != nil {
			err = errors.Join(err, failure(r.lab.Pull(slot.Name())))
		}
		err = errors.Join(err, slot.Acknowledge(true))
	}
	return err
}

func (r *round) recable() (err error) {
	for _, cable := range slices.Clone(r.lab.Cables()) {
		sound := slices.Contains(r.sound.cables, cable.Ends) && cable.Plugged == [2]bool{true, true}
		for end, socket := range cable.Ends {
			if !sound && cable.Plugged[end] && socket.Port() != nil {
				err = errors.Join(err, failure(r.lab.Unplug(socket.Name())))
			}
		}
	}
	for _, ends := range r.sound.cables {
		if !r.lab.CableAt(ends[0]).PluggedInto(ends[0]) {
			err = errors.Join(err, failure(r.lab.Plug(ends[0].Name(), ends[1].Name())))
		}
	}
	return err
}

func (r *round) restoreSettings() (err error) {
	for _, sw := range r.switches {
		err = errors.Join(err, sw.Configure(func(config *chassis.Config) error {
			*config = sw.FactoryConfig()
			return nil
		}))
	}
	return err
}

// restoreChips undoes what no SM would: a port that was disabled or limited by a MAD, and a stranger's M_Key.
func (r *round) restoreChips() error {
	var parts []*boards.Part
	for _, slot := range r.sound.slots {
		parts = append(parts, slot.Part())
	}
	for _, host := range r.lab.Hosts() {
		parts = append(parts, host.Adapter())
	}
	for _, part := range parts {
		for _, chip := range part.Chips {
			r.restoreChip(chip)
		}
	}
	if !r.meddled {
		return nil
	}
	// An SM trusts the tables that it has written, until it is told to write them anew.
	for _, sw := range r.switches {
		if manager := sw.SM(); manager != nil && manager.Status().State == mad.SMNotActive {
			r.tell("restart %s, whose SM was ordered to stop", sw.Master().Name())
			if err := sw.Master().Reset(); err != nil {
				return err
			}
		} else if manager != nil {
			manager.Sweep()
		}
	}
	if !r.hasEmbeddedSM() {
		return failure(r.lab.Power(r.lab.Hosts()[0].Name, lab.PowerCycle))
	}
	return nil
}

func (r *round) hasEmbeddedSM() bool {
	return slices.ContainsFunc(r.lab.AllChassis(), (*chassis.Chassis).HasSM)
}

func (r *round) restoreChip(chip *sma.Agent) {
	node, info := chip.Node(), make(mad.PortInfo, mad.PortInfoSize)
	for port := range node.Ports {
		chip.ReadPortInfo(port.EndPort(), info)
		if info.MKey() != 0 {
			r.tell("restart %s, which has an M_Key", node.Name)
			node.SetPowered(false)
			node.SetPowered(true)
		}
		limited := port.WidthEnabled() != port.WidthSupported() || port.SpeedEnabled() != port.SpeedSupported()
		asleep := port.DownDefault() != mad.PhysPolling || port.PhysState() == mad.PhysDisabled || port.PhysState() == mad.PhysSleep
		if node.Powered() && (limited || asleep) {
			r.tell("enable %s port %d", node.Name, port.Number())
			port.Enable(port.WidthSupported(), port.SpeedSupported())
			port.SetDownDefault(mad.PhysPolling)
			port.Restart(mad.PhysPolling)
		}
	}
}

// awaitHealth lets time pass until the lab has been healthy at two looks, a light sweep apart.
func (r *round) awaitHealth() (err error) {
	clock, wasHealthy := r.lab.Clock, false
	for deadline := clock.Now().Add(maxRecovery); clock.Now() < deadline; clock.RunFor(20 * time.Second) {
		if err := r.settle(); err != nil {
			return err
		}
		err = r.ailment()
		if err == nil && wasHealthy {
			return nil
		}
		wasHealthy = err == nil
	}
	return fmt.Errorf("%v after the repair: %w", maxRecovery, err)
}

func (r *round) ailment() error {
	masters := 0
	for _, c := range r.lab.AllChassis() {
		if alarms := c.Alarms(); len(alarms) > 0 {
			return fmt.Errorf("an alarm stands: %s: %s", alarms[0].Source, alarms[0].Text)
		}
		if !c.HasSM() {
			continue
		}
		if c.SM() == nil {
			return fmt.Errorf("%s runs no SM", c.Name())
		}
		status := c.SM().Status()
		if status.State == mad.SMMaster {
			masters++
		}
		if status.State != mad.SMMaster && status.State != mad.SMStandby || status.Trouble != "" {
			return fmt.Errorf("the SM of %s is %v: %s", c.Name(), status.State, status.Trouble)
		}
	}
	if r.hasEmbeddedSM() && masters != 1 {
		return fmt.Errorf("%d SMs are master", masters)
	}
	for _, ends := range r.sound.cables {
		for _, socket := range ends {
			if state := socket.Port().State(); state != mad.PortActive {
				return fmt.Errorf("%s is %v", socket.Name(), state)
			}
		}
	}
	for _, host := range r.lab.Hosts() {
		if !host.Active() || !host.Joined() {
			return fmt.Errorf("%s: Active is %v, joined is %v", host.Name, host.Active(), host.Joined())
		}
	}
	if reach, err := r.lab.Reach(nil, nil, 0); err != nil || reach.Unreachable > 0 {
		return errors.Join(err, fmt.Errorf("not all pairs are reachable: %+v", reach))
	}
	return labtest.Unreachable(r.lab)
}
